package netsim

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"unique"

	"github.com/tactus-netcode/tactus/internal/zone"
)

// defaultSteps is how many calls of each function [World.RecordSteps] keeps if it is given no number.
const defaultSteps = 1000

// Steps are calls of a game's step and motion functions: what each was given, and what it did. A TypeScript test
// replays them with replaySteps from tactus-netcode/testing, to check that the browser's copies of the functions agree.
type Steps struct {
	schema  string
	most    int
	rand    *rand.Rand
	calls   int
	samples map[zone.Function]*stepSample
}

type stepSample struct {
	seen int
	kept []stepCall
}

type stepCall struct {
	zone.Call
	// SharedIndex finds the call's shared states in a list of the distinct ones, since most calls have the same.
	SharedIndex int `json:"shared"`
	shared      unique.Handle[string]
	order       int
}

// RecordSteps starts to record the server's calls of the game's step and motion functions, in place of any earlier
// recording. It keeps at most this many calls of each function, drawn evenly from the rest of the run; zero means
// 1,000. Recording does not change what happens in the world.
func (w *World) RecordSteps(most int) *Steps {
	w.steps = &Steps{
		schema: w.rules.Game.Schema(), most: cmp.Or(max(most, 0), defaultSteps),
		rand: rand.New(rand.NewPCG(w.options.Seed, 0x57e95)), samples: map[zone.Function]*stepSample{},
	}
	return w.steps
}

// offer decides whether to record a call of f, and returns the function that stores it, or nil. It uses reservoir
// sampling, so that a call late in a run is as likely to be kept as an early one.
func (s *Steps) offer(f zone.Function) (keep func(zone.Call)) {
	if s == nil {
		return nil
	}
	sample := s.samples[f]
	if sample == nil {
		sample = &stepSample{}
		s.samples[f] = sample
	}
	sample.seen++
	place := len(sample.kept)
	if place == s.most {
		place = s.rand.IntN(sample.seen)
		if place >= s.most {
			return nil
		}
	}
	return func(c zone.Call) {
		if place == len(sample.kept) {
			sample.kept = append(sample.kept, stepCall{})
		}
		shared := unique.Make(string(marshalSteps(c.Shared)))
		c.Shared = nil
		s.calls++
		sample.kept[place] = stepCall{Call: c, shared: shared, order: s.calls}
	}
}

// JSON returns the calls kept so far, in the order in which they ran, with the game's schema.
func (s *Steps) JSON() []byte {
	calls := []stepCall{}
	for _, sample := range s.samples {
		calls = append(calls, sample.kept...)
	}
	slices.SortFunc(calls, func(a, b stepCall) int { return cmp.Compare(a.order, b.order) })
	var shared []json.RawMessage
	places := map[unique.Handle[string]]int{}
	for i, c := range calls {
		if _, ok := places[c.shared]; !ok {
			places[c.shared] = len(shared)
			shared = append(shared, json.RawMessage(c.shared.Value()))
		}
		calls[i].SharedIndex = places[c.shared]
	}
	return append(marshalSteps(map[string]any{"schema": s.schema, "shared": shared, "calls": calls}), '\n')
}

func marshalSteps(v any) []byte {
	b, err := json.Marshal(v)
	if err != nil {
		panic(err) // a call holds only finite numbers, strings and bytes
	}
	return b
}
