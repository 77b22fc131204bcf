package zone

import (
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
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
	// SpawnIDs are what Spawn returned, which a step may store or emit.
	SpawnIDs []state.ID `json:"spawnIds,omitempty"`
}

// A Packed is a value with the name of its declaration.
type Packed struct {
	Name  string `json:"name"`
	Value []byte `json:"value"`
}

// A recording is a Call under way.
type recording struct {
	call      Call
	keep      func(Call)
	teleports uint64 // of the entity, before the call
	// invalid says that a value cannot travel, so that the call could not be replayed.
	invalid bool
}

// startRecording records the call that has just begun, if the driver wants it. A motion has no input.
func (s *stepper) startRecording(in *game.Input, input unsafe.Pointer) {
	s.recording = nil
	if s.env.host.Record == nil {
		return
	}
	e := s.entity
	function := Function{Kind: e.kind.Name}
	if in != nil {
		function.Input = in.Name
	}
	keep := s.env.host.Record(function)
	if keep == nil {
		return
	}
	r := &recording{keep: keep, teleports: e.teleports, call: Call{
		Function: function, Tick: s.step.Tick(), NowMillis: int64(s.step.Now()) / int64(time.Millisecond), DT: s.step.DT(), Entity: e.id,
	}}
	r.call.Before = r.pack(e.kind.Exact, e.value)
	if in != nil {
		r.call.Applied = r.pack(in.Layout, input)
	}
	for _, k := range s.world.game.Kinds() {
		if k.IsShared() {
			r.call.Shared = append(r.call.Shared, Packed{k.Name, r.pack(k.Viewed, s.world.shared(k))})
		}
	}
	s.recording = r
}

func (s *stepper) finishRecording(alive bool) {
	r := s.recording
	e := s.entity
	if r == nil {
		return
	}
	r.call.After = r.pack(e.kind.Exact, e.value)
	r.call.Ended = !alive
	r.call.Teleported = e.teleports != r.teleports
	for _, spawn := range s.spawned {
		r.call.Spawns = append(r.call.Spawns, Packed{spawn.kind.Name, r.pack(spawn.kind.Exact, spawn.value)})
		r.call.SpawnIDs = append(r.call.SpawnIDs, spawn.id)
	}
	if !r.invalid {
		r.keep(r.call)
	}
}

func (r *recording) addEvent(declared *game.Payload, value unsafe.Pointer) {
	b, err := declared.Codec.Marshal(value)
	if err != nil {
		r.invalid = true
	}
	r.call.Events = append(r.call.Events, Packed{declared.Name, b})
}

func (r *recording) pack(l *state.Layout, value unsafe.Pointer) []byte {
	var w state.Writer
	record := l.NewRecord()
	if err := l.Capture(record, value, l.Zero(), &w); err != nil {
		r.invalid = true
	}
	w.Reset()
	l.Unpatched().WriteDelta(&w, record, l.Zero())
	return w.Bytes()
}
