// Package randomsteps calls a game's steps, motions and world step on random values, and records what they did, for
// web/test/random-steps.ts to do the same with the generated ones.
//
// A recording is float64s in a page's units, low byte first. For each input and then each moving kind outside the world
// step, in the schema's order, it has a number of calls. A call is its clock, the shared states if they are due to
// change, the entity and the input; and then each effect, the result and the entity. The ticks of any world step follow:
// see [recorder.recordWorld].
package randomsteps

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/state"
)

// sharedEvery is how many calls see the same shared states.
const sharedEvery = 100

// The marks of effects. The first two are followed by the declaration's index and the value, and a spawn by its ID.
const (
	emitted = iota + 1
	spawned
	teleported
	// These are followed by an entity's ID, and the last of them then by an emitted event.
	despawned
	teleportedEntity
	emittedAbout
	// These end a tick of the world step.
	finished
	panicked
)

// firstSpawn is the first ID that a spawn gets. It is as large as the provisional ones of a client.
const firstSpawn = 9e14

// Write records so many calls of each function in the file steps of a folder, and the schema in schema.json.
func Write(of *tactus.Game, calls int, dir string) error {
	g := handle.Cast[game.Game](of)
	schema := g.Schema()
	r := &recorder{game: g, random: rand.New(rand.NewPCG(1, 2)), shared: map[*game.Kind]unsafe.Pointer{}, travelling: map[reflect.Type][]int{}}
	for _, in := range g.Inputs() {
		if in.Target.Member {
			continue
		}
		r.record(calls, in.Target, func(step *game.Step, entity unsafe.Pointer) bool {
			in.Step(step, entity, r.make(in.Type))
			return true
		})
	}
	for _, k := range g.Kinds() {
		if k.Motion != nil && !k.Member {
			r.record(calls, k, k.Motion)
		}
	}
	if g.HasWorldStep() {
		if err := r.recordWorld(calls); err != nil {
			return err
		}
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "schema.json"), []byte(schema), 0o644),
		os.WriteFile(filepath.Join(dir, "steps"), r.out, 0o644),
	)
}

// A recorder is the effects of the steps that it calls.
type recorder struct {
	game   *game.Game
	random *rand.Rand
	shared map[*game.Kind]unsafe.Pointer
	now    time.Duration
	spawns int
	// tame keeps integers to 0 and 1, which are valid as an index or a phase in most games.
	tame bool
	// travelling holds the indexes of the fields that travel, for each struct.
	travelling map[reflect.Type][]int
	out        []byte
}

func (r *recorder) record(calls int, kind *game.Kind, run func(*game.Step, unsafe.Pointer) bool) {
	r.number(float64(calls))
	for i := range calls {
		schedule := clock.NewSchedule(10 + r.random.IntN(111))
		step := game.NewStep(schedule, clock.Tick(1+r.random.IntN(2000)), state.ID(1+r.random.IntN(1000)), r)
		r.clock(&step)
		r.number(float64(step.Entity()))
		for _, k := range r.game.Kinds() {
			if k.IsShared() && i%sharedEvery == 0 {
				r.shared[k] = r.make(k.Type)
			}
		}
		entity := r.make(kind.Type)
		r.value(&state.Type{Kind: state.Bool}, reflect.ValueOf(run(&step, entity)))
		r.at(kind.Type, entity)
	}
}

// clock records a step's, and has random times lie near it.
func (r *recorder) clock(step *game.Step) {
	r.now = time.Duration(step.Now())
	r.number(float64(step.Tick()))
	r.number(float64(r.now.Milliseconds()))
	r.number(step.DT())
}

// make returns a random struct, and records it.
func (r *recorder) make(t *state.Type) unsafe.Pointer {
	v := reflect.New(t.GoType())
	r.fill(t, v.Elem())
	r.value(t, v.Elem())
	return v.UnsafePointer()
}

func (r *recorder) at(t *state.Type, p unsafe.Pointer) {
	r.value(t, reflect.NewAt(t.GoType(), p).Elem())
}

func (r *recorder) number(x float64) {
	r.out = binary.LittleEndian.AppendUint64(r.out, math.Float64bits(x))
}

func (r *recorder) Shared(k *game.Kind) unsafe.Pointer { return r.shared[k] }

func (r *recorder) Emit(event *game.Payload, value unsafe.Pointer) {
	r.number(emitted)
	r.number(float64(event.Index()))
	r.at(event.Type, value)
}

func (r *recorder) Spawn(k *game.Kind, value unsafe.Pointer) state.ID {
	r.number(spawned)
	r.number(float64(k.Index()))
	r.at(k.Type, value)
	id := firstSpawn + state.ID(r.spawns)
	r.spawns++
	r.number(float64(id))
	return id
}

func (r *recorder) Teleport() { r.number(teleported) }
