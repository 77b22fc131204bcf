package predict

import (
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
)

// steering guesses the inputs of other players, in memory that it reuses.
type steering struct{ byInput []guess }

type guess struct {
	record state.Record
	value  unsafe.Pointer
}

func newSteering(g *game.Game) steering { return steering{byInput: make([]guess, len(g.Inputs()))} }

// guess returns a member's input some ticks after the snapshot that relayed them. Past the last that is known, that one
// fades as its tags say. The struct lasts until the next call.
func (s *steering) guess(relayed *protocol.Relayed, ticks int64, rate int) unsafe.Pointer {
	in := relayed.Input
	g := &s.byInput[in.Index()]
	if g.value == nil {
		*g = guess{record: in.Layout.NewRecord(), value: in.NewValue()}
	}
	known := min(ticks, int64(len(relayed.Records)-1))
	g.record.Set(relayed.Records[known])
	if ticks > known {
		in.Layout.Fade(g.record, float64(1000*(ticks-known))/float64(rate))
	}
	// A step may rely on a declared range, even that of a field which has faded or was kept secret.
	_, _ = in.Layout.Enforce(g.record)
	in.Layout.Load(g.value, g.record)
	return g.value
}
