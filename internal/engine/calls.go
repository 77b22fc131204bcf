package engine

import (
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A Function names a step function by its input, or a motion by its kind.
type Function struct {
	Input string `json:"input,omitempty"`
	Kind  string `json:"kind"`
}

// A Call is what went into one call of a step or motion function on a server, and what came out.
//
// Structs are packed as they are on the wire, records as deltas against zero, so that a replay starts from exactly
// the values that a client would hold.
type Call struct {
	Function
	Tick      clock.Tick `json:"tick"`
	NowMillis int64      `json:"now"`
	DT        float64    `json:"dt"`
	Entity    state.ID   `json:"entity"`
	Shared    []Packed   `json:"-"`
	Before    []byte     `json:"before"`
	Applied   []byte     `json:"applied,omitempty"` // the input

	After      []byte   `json:"after"`
	Ended      bool     `json:"ended,omitempty"` // the motion returned false
	Teleported bool     `json:"teleported,omitempty"`
	Events     []Packed `json:"events,omitempty"`
	Spawns     []Packed `json:"spawns,omitempty"`
}

// A Packed is a value with the name of its declaration.
type Packed struct {
	Name  string `json:"name"`
	Value []byte `json:"value"`
}

// A recording is a Call under way. One that holds a value that cannot travel is spoilt, and is not kept.
type recording struct {
	Call
	keep   func(Call)
	jumps  uint64
	spoilt bool
}

// record starts to record the step, if the driver wants it. A motion has no input.
func (s *Step) record(in *Input, input unsafe.Pointer) {
	z, e := s.zone, s.entity
	if z.host.Record == nil {
		return
	}
	function := Function{Kind: e.kind.Name}
	if in != nil {
		function.Input = in.Name
	}
	keep := z.host.Record(function)
	if keep == nil {
		return
	}
	r := &recording{keep: keep, jumps: e.jumps}
	r.Function, r.Tick, r.NowMillis, r.DT, r.Entity = function, s.tick, int64(s.now)/int64(time.Millisecond), s.dt, e.id
	r.Before = r.pack(e.kind.exact, e.value)
	if in != nil {
		r.Applied = r.pack(in.layout, input)
	}
	for _, k := range z.rules.Game.kinds {
		if k.Mode == state.Shared {
			r.Shared = append(r.Shared, Packed{k.Name, r.pack(k.viewed, z.Shared(k))})
		}
	}
	s.recording = r
}

// recorded ends what record began.
func (s *Step) recorded(alive bool) {
	r, e := s.recording, s.entity
	if r == nil {
		return
	}
	r.After, r.Ended, r.Teleported = r.pack(e.kind.exact, e.value), !alive, e.jumps != r.jumps
	for _, spawn := range s.spawned {
		r.Spawns = append(r.Spawns, Packed{spawn.kind.Name, r.pack(spawn.kind.exact, spawn.value)})
	}
	if !r.spoilt {
		r.keep(r.Call)
	}
}

func (r *recording) emit(event *Payload, value unsafe.Pointer) {
	b, err := event.Codec.Marshal(value)
	r.Events, r.spoilt = append(r.Events, Packed{event.Name, b}), r.spoilt || err != nil
}

func (r *recording) pack(l *state.Layout, value unsafe.Pointer) []byte {
	var w state.Writer
	record := l.NewRecord()
	if l.Capture(record, value, l.Zero(), &w) != nil {
		r.spoilt = true
	}
	w.Reset()
	l.WriteDelta(&w, record, l.Zero())
	return w.Bytes()
}
