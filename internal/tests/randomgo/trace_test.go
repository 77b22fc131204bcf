package randomgo

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A trace is what one run of a program reported, and why it panicked if it did. A report is a site, a kind and a value.
type trace struct {
	Reports []string
	Panic   string
}

// lastPlaces is how many floats apart the results of Exp, Pow and Tanh may be.
const lastPlaces = 4

// difference describes where a translation's trace first departs from Go's, or returns "".
func difference(inGo, inNode trace) string {
	common := min(len(inGo.Reports), len(inNode.Reports))
	for i := range common {
		if !agree(inGo.Reports[i], inNode.Reports[i]) {
			return fmt.Sprintf("Go reports %q, and Node %q", inGo.Reports[i], inNode.Reports[i])
		}
	}
	if len(inGo.Reports) != len(inNode.Reports) || (inGo.Panic == "") != (inNode.Panic == "") {
		return fmt.Sprintf("Go %s, and Node %s", inGo.after(common), inNode.after(common))
	}
	return ""
}

// after says what happened after some number of reports.
func (t trace) after(reports int) string {
	switch {
	case len(t.Reports) > reports:
		return fmt.Sprintf("reports %q", t.Reports[reports])
	case t.Panic != "":
		return fmt.Sprintf("stops with %q", t.Panic)
	}
	return "returns"
}

func agree(a, b string) bool {
	if a == b {
		return true
	}
	siteA, bitsA, _ := strings.Cut(a, " near ")
	siteB, bitsB, _ := strings.Cut(b, " near ")
	x, errA := strconv.ParseUint(bitsA, 16, 64)
	y, errB := strconv.ParseUint(bitsB, 16, 64)
	return siteA == siteB && errA == nil && errB == nil && max(x, y)-min(x, y) <= lastPlaces
}

// documentedThrows are parts of the errors with which a translation stops where it could not follow Go.
var documentedThrows = []string{"2^53", "out of range for its integer type", "Go leaves open", "used after append"}

// stopsEarly reports whether a translation followed Go until it threw one of the documented errors.
func stopsEarly(inGo, inNode trace) bool {
	documented := slices.ContainsFunc(documentedThrows, func(part string) bool { return strings.Contains(inNode.Panic, part) })
	count := len(inNode.Reports)
	return documented && count <= len(inGo.Reports) && slices.EqualFunc(inGo.Reports[:count], inNode.Reports, agree)
}

func TestTracesAreComparedBitForBit(t *testing.T) {
	of := func(reports ...string) trace { return trace{Reports: reports} }
	for name, test := range map[string]struct {
		inGo, inNode trace
		differ       bool
	}{
		"the same":             {of("1 number 3ff0"), of("1 number 3ff0"), false},
		"one bit":              {of("1 number 3ff0"), of("1 number 3ff1"), true},
		"last places":          {of("1 near 3ff0"), of("1 near 3ff4"), false},
		"past the last places": {of("1 near 3ff0"), of("1 near 3ff5"), true},
		"another site":         {of("1 near 3ff0"), of("2 near 3ff0"), true},
		"a report is missing":  {of("1 boolean true"), of(), true},
		"only Node throws":     {of(), trace{Panic: "TypeError"}, true},
		"only Go panics":       {trace{Panic: "nil"}, of(), true},
		"both stop":            {trace{Panic: "nil"}, trace{Panic: "TypeError"}, false},
	} {
		found := difference(test.inGo, test.inNode)
		if (found != "") != test.differ {
			t.Errorf("%s: the difference is %q", name, found)
		}
	}
}
