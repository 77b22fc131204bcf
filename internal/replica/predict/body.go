package predict

import (
	"reflect"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A role says what moves a body.
type role int

const (
	// stepped is a body that the prediction has.
	stepped role = iota
	// coasting is a predicted spawn that the last replay did not make. The server may yet, a few ticks apart.
	coasting
	// released is no longer predicted. It stays where it is until the view can take it over.
	released
	// blending is the view's again, and is drawn where that has it, plus what is left of the gap between the two.
	blending
	// dropped is about to be forgotten.
	dropped
)

// A body is an entity whose place on screen comes from prediction.
type body struct {
	kind *game.Kind
	id   state.ID
	role role

	value     unsafe.Pointer // the game's struct, which steps change
	teleports uint64
	// alive is false once the prediction has despawned it.
	alive bool
	// from is the tick after which its motion starts.
	from clock.Tick
	// inReplay says that the replay under way, or else the last one, has the body.
	inReplay bool
	// isOwnSpawn says that it came from one of the player's own steps, outside the world step.
	isOwnSpawn bool

	// spawnedAt and spawnedAs are the tick and the state in which a step spawned it. They find it again in a replay.
	spawnedAt clock.Tick
	spawnedAs state.Record

	tick     clock.Tick
	current  state.Record // after tick
	previous state.Record // after the tick before
	// uncorrected is what current was before the newest replay, and uncorrectedAt its tick, or zero if there was none.
	uncorrected   state.Record
	uncorrectedAt clock.Tick

	appearance
}

// An appearance is a body as the game knows it.
type appearance struct {
	pose scene.Pose
	// offset is what is left of corrections, on screen only.
	offset []float64
	// gap is what is left of the distance to where the entity was drawn on the other timeline. It closes in gapLeft.
	gap     []float64
	gapLeft time.Duration
	// changesTimeline says that the pose is still the view's, and that the next frame must measure the gap.
	changesTimeline bool

	// shown says that the game has been told of it, and not of its end. wasShown stays set after that.
	shown, wasShown bool
	// justShown keeps it for the frame in which it appears.
	justShown bool
	// appears and vanishes are the causes that the game will be given.
	appears, vanishes scene.Why
	// handOverAt is the tick from which the view shows the fate of a released body.
	handOverAt clock.Tick
}

func newBody(k *game.Kind, id state.ID, appears scene.Why) *body {
	layout := k.Exact
	slots := len(layout.Zero().Nums)
	return &body{
		kind:        k,
		id:          id,
		current:     layout.NewRecord(),
		previous:    layout.NewRecord(),
		uncorrected: layout.NewRecord(),
		appearance: appearance{
			pose:     scene.Pose{Layout: layout, Record: layout.NewRecord()},
			offset:   make([]float64, slots),
			gap:      make([]float64, slots),
			appears:  appears,
			vanishes: scene.Despawned,
		},
	}
}

// beginReplay keeps the prediction that a replay is about to replace.
func (b *body) beginReplay() {
	b.inReplay = false
	b.uncorrected.Set(b.current)
	b.uncorrectedAt = 0
	if b.alive && b.role <= coasting {
		b.uncorrectedAt = b.tick
	}
}

// rewind puts the body back to the server's state after a tick.
func (b *body) rewind(record state.Record, tick clock.Tick) {
	layout := b.kind.Exact
	if tick != b.tick || layout.Differs(b.current, record) {
		b.previous.Set(record)
	}
	b.current.Set(record)
	b.tick = tick
	b.enter(tick)
	b.teleports = layout.Mark(record, state.MarkTeleports)
	if b.value == nil {
		b.value = b.kind.NewValue()
	}
	// Fields that do not travel must not keep what an earlier prediction wrote.
	reflect.NewAt(b.kind.Type.GoType(), b.value).Elem().SetZero()
	layout.Load(b.value, record)
}

// spawn starts the body from what a step has just spawned. It starts a tick back, since a motion runs in the tick that
// spawns it, as on the server.
func (b *body) spawn(value unsafe.Pointer, record state.Record, tick clock.Tick) {
	b.value = value
	b.teleports = 0
	b.spawnedAt = tick
	b.spawnedAs = record
	b.current.Set(record)
	b.previous.Set(record)
	b.tick = tick - 1
	b.enter(tick - 1)
}

func (b *body) enter(from clock.Tick) {
	b.role = stepped
	b.alive = true
	b.inReplay = true
	b.from = from
	b.vanishes = scene.Despawned
}

// capture records the struct after a tick. A field that cannot travel keeps its last value, as it does on the server,
// which is where the error gets reported.
func (b *body) capture(tick clock.Tick, scratch *state.Writer) {
	b.previous.Set(b.current)
	_ = b.kind.Exact.Capture(b.current, b.value, b.previous, scratch)
	b.kind.Exact.SetMark(b.current, state.MarkTeleports, b.teleports)
	b.tick = tick
}

// coast moves the body on for a tick of some seconds, at the speed that it had.
func (b *body) coast(tick clock.Tick, dt float64) {
	before := b.uncorrected
	before.Set(b.previous)
	b.previous.Set(b.current)
	b.kind.Exact.Extrapolate(b.current, before, dt, dt)
	b.tick = tick
}

// isComparable reports whether the replay has brought the body to the tick of the prediction that it replaced.
func (b *body) isComparable() bool { return b.inReplay && b.alive && b.uncorrectedAt == b.tick }

// isClaimed reports whether the predictor alone says if the entity is drawn, and tells the game so.
func (b *body) isClaimed() bool { return b.role < blending }
