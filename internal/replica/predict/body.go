package predict

import (
	"reflect"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A body is an entity that is simulated on the client.
type body struct {
	kind      *game.Kind
	id        state.ID
	value     unsafe.Pointer // the game's struct, which steps change
	teleports uint64
	// frozen says that the entity has despawned on the server, and is no longer stepped.
	frozen bool

	tick     clock.Tick
	current  state.Record // after tick
	previous state.Record // after the tick before
	// uncorrected is what current was before the newest rewind.
	uncorrected state.Record

	pose   state.Record
	offset []float64 // what is left of corrections, on screen only
}

func newBody(k *game.Kind, id state.ID, value unsafe.Pointer) *body {
	b := &body{
		kind:        k,
		id:          id,
		value:       value,
		current:     k.Exact.NewRecord(),
		previous:    k.Exact.NewRecord(),
		uncorrected: k.Exact.NewRecord(),
		pose:        k.Exact.NewRecord(),
	}
	b.offset = make([]float64, len(b.current.Nums))
	return b
}

// rewind puts the body back to the server's state after a tick.
func (b *body) rewind(record state.Record, tick clock.Tick) {
	layout := b.kind.Exact
	b.uncorrected.Set(b.current)
	if tick != b.tick || layout.Differs(b.current, record) {
		b.previous.Set(record)
	}
	b.current.Set(record)
	b.tick = tick
	b.teleports = layout.Mark(record, state.MarkTeleports)
	// Fields that do not travel must not keep what an earlier prediction wrote.
	reflect.NewAt(b.kind.Type.GoType(), b.value).Elem().SetZero()
	layout.Load(b.value, record)
}

// capture records a step's result. A field that cannot travel keeps its last value, as it does on the server, which
// is where the error gets reported.
func (b *body) capture(tick clock.Tick, scratch *state.Writer) {
	b.previous.Set(b.current)
	_ = b.kind.Exact.Capture(b.current, b.value, b.previous, scratch)
	b.kind.Exact.SetMark(b.current, state.MarkTeleports, b.teleports)
	b.tick = tick
}

// wasCorrected reports whether a replay has ended visibly apart from the prediction that it replaced.
func (b *body) wasCorrected() bool { return b.kind.Exact.Differs(b.uncorrected, b.current) }

// smoothCorrection adds that difference to the offset, so that the body does not jump on screen.
func (b *body) smoothCorrection() { b.kind.Exact.Absorb(b.offset, b.uncorrected, b.current) }

// isIn reports whether a snapshot shows the body's entity.
func (b *body) isIn(s scene.DecodedSnapshot) bool {
	return state.Sight{Frame: s.Viewed}.Sees(b.kind.Index(), b.id)
}

func (b *body) drawn() scene.Pose { return scene.Pose{Layout: b.kind.Exact, Record: b.pose} }
