package savecodec

import (
	"fmt"
	"slices"
)

// A naming is the name of a field or section, and its former names, newest first.
type naming struct {
	name string
	was  []string
}

// A match says which declaration takes a saved field or section, and why.
type match struct {
	taker int
	how   how
}

type how int

const (
	unmatched how = iota
	// byName is by the declaration's name, or one that it had.
	byName
	// byLaterName is by a renaming that only the save knows of, as after a roll-back.
	byLaterName
	// asFallback is by a former name of a declaration that has already taken something else.
	asFallback
)

// matchNames returns a match for each saved name.
//
// A declaration takes its own name if that was saved. If not, the save predates the renaming, so it takes a former
// name, even from a newer declaration that now has that name.
func matchNames(saved, declared []naming) ([]match, error) {
	index := make(map[string]int, len(saved))
	for i, s := range saved {
		index[s.name] = i
	}
	matches := make([]match, len(saved))
	var waiting []int
	for d := range declared {
		if i, ok := index[declared[d].name]; ok {
			matches[i] = match{taker: d, how: byName}
		} else {
			waiting = append(waiting, d)
		}
	}
	// No two declarations give the same former name, so each is displaced at most once.
	for w := 0; w < len(waiting); w++ {
		for _, former := range declared[waiting[w]].was {
			i, ok := index[former]
			if !ok {
				continue
			}
			if matches[i].how == byName {
				waiting = append(waiting, matches[i].taker)
			}
			matches[i] = match{taker: waiting[w], how: byName}
			break
		}
	}
	matchFallbacks(saved, declared, index, matches)
	return matches, matchLaterNames(saved, declared, matches)
}

// matchFallbacks finds what was carried along under a former name before the game said that it was one. If the save
// knows of the renaming, what has that name is something else.
func matchFallbacks(saved, declared []naming, index map[string]int, matches []match) {
	for i, m := range matches {
		if m.how != byName {
			continue
		}
		for _, former := range declared[m.taker].was {
			j, ok := index[former]
			if ok && matches[j].how == unmatched && !slices.Contains(saved[i].was, former) {
				matches[j] = match{taker: m.taker, how: asFallback}
			}
		}
	}
}

// matchLaterNames gives a declaration what a later release saved under a new name.
func matchLaterNames(saved, declared []naming, matches []match) error {
	index := make(map[string]int, len(declared))
	for d := range declared {
		index[declared[d].name] = d
	}
	satisfied := make([]bool, len(declared))
	for _, m := range matches {
		if m.how == byName {
			satisfied[m.taker] = true
		}
	}
	for i, s := range saved {
		for _, former := range s.was {
			d, ok := index[former]
			if !ok || matches[i].how != unmatched {
				continue
			}
			if satisfied[d] {
				return fmt.Errorf("%q was renamed to %q, and the save has both; declare both, or name %[2]q as dropped", former, s.name)
			}
			matches[i] = match{taker: d, how: byLaterName}
			satisfied[d] = true
		}
	}
	return nil
}
