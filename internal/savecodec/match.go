package savecodec

import (
	"fmt"
	"slices"
)

// A nameHistory is the name of a field or section, and its former names, newest first.
type nameHistory struct {
	name string
	was  []string
}

// A match says which declaration takes a saved field or section, and why.
type match struct {
	declaration int // an index into the declared names
	reason      matchReason
}

type matchReason int

const (
	unmatched matchReason = iota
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
func matchNames(saved, declared []nameHistory) ([]match, error) {
	index := make(map[string]int, len(saved))
	for i, s := range saved {
		index[s.name] = i
	}
	matches := make([]match, len(saved))
	var waiting []int
	for d := range declared {
		if i, ok := index[declared[d].name]; ok {
			matches[i] = match{declaration: d, reason: byName}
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
			if matches[i].reason == byName {
				waiting = append(waiting, matches[i].declaration)
			}
			matches[i] = match{declaration: waiting[w], reason: byName}
			break
		}
	}
	matchFallbacks(saved, declared, index, matches)
	return matches, matchLaterNames(saved, declared, matches)
}

// matchFallbacks handles a save that has both a declaration's name and one of its former names. That happens when a
// release renamed a field without was=, so that the old one was carried. But if the save's history has the renaming,
// the old name has since been given to something else, and is not matched.
func matchFallbacks(saved, declared []nameHistory, index map[string]int, matches []match) {
	for i, m := range matches {
		if m.reason != byName {
			continue
		}
		for _, former := range declared[m.declaration].was {
			j, ok := index[former]
			if ok && matches[j].reason == unmatched && !slices.Contains(saved[i].was, former) {
				matches[j] = match{declaration: m.declaration, reason: asFallback}
			}
		}
	}
}

// matchLaterNames gives a declaration what a later release saved under a new name.
func matchLaterNames(saved, declared []nameHistory, matches []match) error {
	index := make(map[string]int, len(declared))
	for d := range declared {
		index[declared[d].name] = d
	}
	satisfied := make([]bool, len(declared))
	for _, m := range matches {
		if m.reason == byName {
			satisfied[m.declaration] = true
		}
	}
	for i, s := range saved {
		for _, former := range s.was {
			d, ok := index[former]
			if !ok || matches[i].reason != unmatched {
				continue
			}
			if satisfied[d] {
				return fmt.Errorf("%q was renamed to %q, and the save has both; declare both, or name %[2]q as dropped", former, s.name)
			}
			matches[i] = match{declaration: d, reason: byLaterName}
			satisfied[d] = true
		}
	}
	return nil
}
