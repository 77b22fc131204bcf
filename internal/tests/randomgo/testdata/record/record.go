// Package record runs random programs in Go. It reads and writes the same as record.mjs.
package record

import (
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"

	"example.com/random/lib"
)

// An Entry is a program's starting point.
type Entry func(*lib.Probe, uint32, float64, int64)

type run struct {
	Entry string
	A     uint32
	B     float64
	C     int64 `json:",string"`
}

type trace struct {
	Reports []string
	Panic   string
}

// Main reads a list of runs from the standard input, and writes the list of their traces.
func Main(entries map[string]Entry) {
	var runs []run
	if err := json.NewDecoder(os.Stdin).Decode(&runs); err != nil {
		log.Fatal(err)
	}
	traces := make([]trace, len(runs))
	for i, r := range runs {
		traces[i].record(entries[r.Entry], r)
	}
	if err := json.NewEncoder(os.Stdout).Encode(traces); err != nil {
		log.Fatal(err)
	}
}

func (t *trace) record(entry Entry, r run) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Panic = fmt.Sprint(cause)
		}
	}()
	add := func(site lib.Site, kind string, value any) {
		t.Reports = append(t.Reports, fmt.Sprintf("%d %s %v", site, kind, value))
	}
	entry(&lib.Probe{
		Number:   func(site lib.Site, x float64) { add(site, "number", bitsOf(x)) },
		Near:     func(site lib.Site, x float64) { add(site, "near", bitsOf(x)) },
		Signed:   func(site lib.Site, n int64) { add(site, "bigint", n) },
		Unsigned: func(site lib.Site, n uint64) { add(site, "bigint", n) },
		Bool:     func(site lib.Site, b bool) { add(site, "boolean", b) },
		Text:     func(site lib.Site, s string) { add(site, "string", s) },
	}, r.A, r.B, r.C)
}

// bitsOf takes all NaNs as one, since JavaScript does not keep them apart.
func bitsOf(x float64) string {
	if math.IsNaN(x) {
		return "NaN"
	}
	return fmt.Sprintf("%x", math.Float64bits(x))
}
