package randomsteps

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A random world has at most mostOfAKind entities of each kind, and runs for ticksOfAWorld.
const (
	mostOfAKind   = 4
	ticksOfAWorld = 10
)

// A world holds the members of the world step, and records what is done to them.
type world struct {
	*recorder
	members map[*game.Kind][]*member
}

type member struct {
	id state.ID
	// value is nil once it has despawned.
	value unsafe.Pointer
	// input is nil if nobody steers it.
	input   *game.Input
	applied unsafe.Pointer
}

// recordWorld records so many ticks that finish, after their number.
//
// A tick is its clock; 1 and a new world, or 0 to go on with the last; the input of each member that is steered; each
// effect; and then finished and all the members, or panicked. Random values may be ones that the game never has.
func (r *recorder) recordWorld(ticks int) error {
	r.number(float64(ticks))
	panics := 0
	for done := 0; done < ticks; {
		schedule := clock.NewSchedule(10 + r.random.IntN(111))
		first := clock.Tick(1 + r.random.IntN(2000))
		w := &world{recorder: r, members: map[*game.Kind][]*member{}}
		for i := range min(ticksOfAWorld, ticks-done) {
			cause := w.tick(schedule, first+clock.Tick(i), i == 0)
			if cause == nil {
				done++
				continue
			}
			panics++
			if panics > ticks {
				return fmt.Errorf("most ticks of the world step panic: %v", cause)
			}
			break
		}
	}
	return nil
}

// tick records one tick, and returns what it panicked with, or nil.
func (w *world) tick(schedule clock.Schedule, tick clock.Tick, isFirst bool) (cause any) {
	step := game.NewStep(schedule, tick, 0, w)
	w.clock(&step)
	if isFirst {
		w.number(1)
		w.populate()
	} else {
		w.number(0)
	}
	for _, k := range w.game.Members() {
		for _, m := range w.members[k] {
			if m.input != nil {
				m.applied = w.make(m.input.Type)
			}
		}
	}
	defer func() {
		cause = recover()
		if cause != nil {
			w.number(panicked)
		}
	}()
	w.game.RunWorld(&step, schedule, tick, w)
	w.finish()
	return nil
}

// populate records each shared state, and for each other member kind its number of entities. An entity is its ID, the
// index of its input or -1, and its value.
func (w *world) populate() {
	w.tame = w.random.IntN(4) > 0
	var id state.ID
	for _, k := range w.game.Kinds() {
		if k.IsShared() {
			w.shared[k] = w.make(k.Type)
			continue
		}
		if !k.Member {
			continue
		}
		inputs := slices.DeleteFunc(slices.Clone(w.game.Inputs()), func(in *game.Input) bool { return in.Target != k })
		count := w.random.IntN(mostOfAKind + 1)
		w.number(float64(count))
		for range count {
			id++
			m := &member{id: id}
			index := -1
			if len(inputs) > 0 && w.random.IntN(4) > 0 {
				m.input = inputs[w.random.IntN(len(inputs))]
				index = m.input.Index()
			}
			w.number(float64(id))
			w.number(float64(index))
			m.value = w.make(k.Type)
			w.members[k] = append(w.members[k], m)
		}
	}
}

func (w *world) finish() {
	w.number(finished)
	for _, k := range w.game.Members() {
		if k.IsShared() {
			w.at(k.Type, w.shared[k])
		}
		w.members[k] = slices.DeleteFunc(w.members[k], func(m *member) bool { return m.value == nil })
		for _, m := range w.members[k] {
			w.at(k.Type, m.value)
		}
	}
}

// find returns a live member, or one with nothing in it.
func (w *world) find(k *game.Kind, id state.ID) *member {
	i := slices.IndexFunc(w.members[k], func(m *member) bool { return m.id == id && m.value != nil })
	if i < 0 {
		return &member{}
	}
	return w.members[k][i]
}

func (w *world) Slots(k *game.Kind) int { return len(w.members[k]) }

func (w *world) At(k *game.Kind, slot int) (state.ID, unsafe.Pointer) {
	m := w.members[k][slot]
	return m.id, m.value
}

func (w *world) Len(k *game.Kind) (n int) {
	for _, m := range w.members[k] {
		if m.value != nil {
			n++
		}
	}
	return n
}

func (w *world) Get(k *game.Kind, id state.ID) unsafe.Pointer { return w.find(k, id).value }

func (w *world) Steering(k *game.Kind, id state.ID) (*game.Input, unsafe.Pointer) {
	m := w.find(k, id)
	return m.input, m.applied
}

func (w *world) Focus(*game.Kind, state.ID) {}

func (w *world) Spawn(k *game.Kind, value unsafe.Pointer) state.ID {
	id := w.recorder.Spawn(k, value)
	if k.Member {
		w.members[k] = append(w.members[k], &member{id: id, value: value})
	}
	return id
}

func (w *world) Despawn(k *game.Kind, id state.ID) {
	w.about(despawned, id)
	w.find(k, id).value = nil
}

func (w *world) TeleportEntity(_ *game.Kind, id state.ID) { w.about(teleportedEntity, id) }

func (w *world) EmitAbout(id state.ID, event *game.Payload, value unsafe.Pointer) {
	w.about(emittedAbout, id)
	w.Emit(event, value)
}

func (w *world) about(mark float64, id state.ID) {
	w.number(mark)
	w.number(float64(id))
}
