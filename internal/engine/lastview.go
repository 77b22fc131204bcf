package engine

import (
	"slices"

	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A lastView is what a player saw at the moment that the game kicked it or closed its zone. It is kept as frames,
// which all the zone's players share, since a client that comes back for it holds no baseline.
type lastView struct {
	sent
	nothing   sent // the baseline of such a client
	crossings []crossing
	openTicks uint32
}

func (v *lastView) release() {
	if v != nil {
		v.sight.Frame.Release()
		v.owned.Release()
	}
}

// captureLastViews runs before any of the players' Leave, which would take their entities out of each other's view.
func (z *Zone) captureLastViews(why *wire.Goodbye, players []*Player) {
	if why.Retry || why.Code != CodeClosed && why.Code != CodeKicked {
		return
	}
	captured := false
	for _, p := range players {
		s := p.session
		if _, shown := s.lastSight(); !shown || s.lastView != nil {
			continue
		}
		if !captured {
			z.capture()
			z.index()
			captured = true
		}
		s.look()
		s.cross(s.ledger.Newest + 1)
		v := &lastView{sent: s.hold(0), crossings: slices.Clone(s.crossings)}
		v.nothing = sent{sight: state.Sight{Frame: z.pool.Empty()}, owned: s.ownedPool.Empty()}
		// A client takes state only for a tick that is new to it, and between two ticks this one has been sent.
		v.tick = z.tick.Add(1)
		v.openTicks = uint32(min(v.tick-s.inputs.Stepped, maxBatch))
		s.lastView = v
	}
}

// addLastView gives the session's closing snapshot its state.
func (s *session) addLastView(snapshot *wire.Snapshot) {
	v, base := s.lastView, s.lastView.nothing
	if s.base.owned != nil {
		base, snapshot.BaselineAge = s.base, uint64(v.id-s.base.id)
	}
	snapshot.Still, snapshot.Inputs.OpenTicks = true, v.openTicks
	addCrossings(snapshot, v.crossings)
	s.zone.encodeState(snapshot, v.sent, base)
}
