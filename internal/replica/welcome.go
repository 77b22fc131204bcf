package replica

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// receiveWelcome enters a world, or goes on in the old one. A welcome that is refused changes nothing.
func (r *Replica) receiveWelcome(epoch clock.Epoch, w *wire.Welcome) error {
	g, refusal := r.checkWelcome(w)
	if refusal != nil {
		r.end(refusal)
		return nil
	}
	schedule, err := w.Schedule.Clock()
	switch {
	case err != nil:
		return err
	case r.welcomed || epoch == 0 || w.TimeoutMs == 0 || w.HeartbeatMs == 0:
		return errors.New("a second welcome, or one without an epoch, a timeout or a heartbeat")
	case w.Resumed && (r.secret == nil || r.world != nil && r.world.epoch != epoch):
		return errors.New("a welcome resumes a session that the client did not have")
	}

	if g != r.game {
		r.adopt(g)
	}
	if r.world != nil {
		r.stats.Reconnects++
	}
	if !w.Resumed || r.world == nil {
		r.enter(newMirror(r, epoch, schedule, w.AppliedSnapshotID))
	}
	switch {
	case w.Resumed:
		r.resumeMail(w)
	case r.secret != nil:
		r.resetMail()
		r.missed()
	}
	r.world.reconnect(schedule, w)
	r.welcomed, r.timeout, r.attempts, r.redirects = true, protocol.FromMillis(w.TimeoutMs), 0, 0
	r.zone, r.playerID, r.secret, r.ticket = w.Zone, w.PlayerID, slices.Clone(w.ResumeSecret), ""
	r.homeURL = r.url
	r.greeter.reconnecting = true
	r.watchdog.answered()
	r.otherURLs = slices.Clone(w.OtherURLs)
	r.Outbox.Rewind()
	r.flushMail()
	return nil
}

func (r *Replica) checkWelcome(w *wire.Welcome) (*game.Game, *wire.Goodbye) {
	switch {
	case w.Version != wire.Version:
		return nil, protocol.Final(protocol.CodeVersion, "the server speaks protocol version %d, and the client %d", w.Version, wire.Version)
	case !protocol.HasClockSync(w.Capabilities):
		return nil, protocol.Final(protocol.CodeCapability, "the server lacks the capability %s", wire.CapabilityClockSync)
	case r.game != nil && r.game.Schema() == w.Schema:
		return r.game, nil
	case r.options.Game != nil:
		return nil, protocol.Final(protocol.CodeSchema, "the server has another schema: %s", state.Difference(r.game.Schema(), w.Schema))
	}
	g, err := game.FromSchema(w.Schema)
	if err != nil {
		return nil, protocol.Final(protocol.CodeSchema, "%v", fmt.Errorf("the server's %w", err))
	}
	return g, nil
}

// enter replaces the world. The game first hears the rest of the old one's events, and that its entities have left.
func (r *Replica) enter(w *mirror) {
	if old := r.world; old != nil {
		r.calls.Push(old.leave)
	}
	r.world = w
	r.tell(&r.onEnter)
}

func (r *Replica) missed() {
	r.stats.FullSyncs++
	r.tell(&r.onMissed)
}

func (w *mirror) reconnect(schedule clock.Schedule, welcome *wire.Welcome) {
	w.setSchedule(schedule)
	w.grace, w.heartbeat = protocol.FromMillis(welcome.ReorderGraceMs), protocol.FromMillis(welcome.HeartbeatMs)
	w.baselineWindow = int(min(cmp.Or(welcome.BaselineWindow, protocol.BaselineWindow), 16*protocol.BaselineWindow))
	for w.decoded.Len() > 0 {
		w.decoded.Pop().release()
	}
	w.restart(welcome.AcknowledgedSequence)
}
