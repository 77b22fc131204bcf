package randomgo

import (
	"fmt"
	"slices"
	"strings"
)

// A choice is one way to write something. Its write returns "" if it does not apply here.
type choice struct {
	weight int
	write  func() string
}

// choose draws choices by their weights until one applies, and returns "" if none does.
func (g *generator) choose(choices ...choice) string {
	total := 0
	for _, c := range choices {
		total += c.weight
	}
	for total > 0 {
		i := 0
		for drawn := g.random.IntN(total); drawn >= choices[i].weight; i++ {
			drawn -= choices[i].weight
		}
		text := choices[i].write()
		if text != "" {
			return text
		}
		total -= choices[i].weight
		choices = slices.Delete(choices, i, i+1)
	}
	return ""
}

// when returns a weight, or 0 if its choice is ruled out.
func when(allowed bool, weight int) int {
	if allowed {
		return weight
	}
	return 0
}

func (g *generator) chance(percent int) bool { return g.random.IntN(100) < percent }

// between includes both of its ends.
func (g *generator) between(least, most int) int { return least + g.random.IntN(most-least+1) }

// pick returns one of the options, or the zero value if there are none.
func pick[T any](g *generator, options []T) (picked T) {
	if len(options) == 0 {
		return picked
	}
	return options[g.random.IntN(len(options))]
}

func (g *generator) oneOf(options ...string) string { return pick(g, options) }

func filter[T any](all []T, keep func(T) bool) []T {
	var kept []T
	for _, each := range all {
		if keep(each) {
			kept = append(kept, each)
		}
	}
	return kept
}

func lines(all ...string) string {
	return strings.Join(filter(all, func(line string) bool { return line != "" }), "\n")
}

func commas(all []string) string { return strings.Join(all, ", ") }

func call(name string, args ...string) string { return name + "(" + commas(args) + ")" }

func infix(a, operator, b string) string { return fmt.Sprintf("(%s %s %s)", a, operator, b) }
