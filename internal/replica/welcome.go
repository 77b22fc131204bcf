package replica

import (
	"errors"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/replica/predict"
	"github.com/tactus-netcode/tactus/internal/replica/view"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// receiveWelcome begins a session, or goes on with the old one. A welcome that is refused changes nothing.
func (r *Replica) receiveWelcome(epoch clock.Epoch, w *wire.Welcome) error {
	g, refusal := r.gameOf(w)
	if refusal != nil {
		r.end(refusal)
		return nil
	}
	schedule, err := w.Schedule.Clock()
	switch {
	case err != nil:
		return err
	case r.socket.welcomed || epoch == 0 || w.TimeoutMs == 0 || w.HeartbeatMs == 0:
		return errors.New("a second welcome, or one without an epoch, a timeout or a heartbeat")
	case w.Resumed && (!r.greeter.canResume() || r.session != nil && r.session.epoch != epoch):
		return errors.New("a welcome resumes a session that the client did not have")
	}

	if r.options.Game == nil && g != r.game {
		r.setGame(g)
	}
	old := r.session
	if old != nil {
		r.counters.Reconnects++
	}
	if !w.Resumed || r.session == nil {
		r.beginSession(g, epoch, schedule, w)
	}
	switch {
	case w.Resumed:
		r.resumeMessages(w)
	case r.greeter.canResume():
		// The client asked for its old session, and that is gone.
		r.resetMessages()
		r.queueMissed()
	case old != nil && old.server.Game != g:
		r.renumberMessages(old.server.Game, g)
	}
	r.rooms.isCurrent = false
	r.compareSteps(w.StepsHash)
	r.session.connect(schedule, w)
	r.socket.welcome(w)
	r.dialer.welcomed(w.OtherURLs)
	r.greeter.welcomed(w, r.dialer.url)
	r.messages.resendAll()
	r.flushMessages()
	return nil
}

// gameOf returns the game that a welcome declares, or why the client cannot play it.
func (r *Replica) gameOf(w *wire.Welcome) (*game.Game, *wire.Goodbye) {
	switch {
	case w.Version != wire.Version:
		return nil, protocol.Final(protocol.CodeVersion, "the server speaks protocol version %d, and the client %d", w.Version, wire.Version)
	case !protocol.HasClockSync(w.Capabilities):
		return nil, protocol.Final(protocol.CodeCapability, "the server lacks the capability %s", wire.CapabilityClockSync)
	case r.game != nil && r.game.Schema() == w.Schema:
		return r.game, nil
	case r.options.Game != nil:
		if fault := r.schemaFault(w.Schema); fault != "" {
			return nil, protocol.Final(protocol.CodeSchema, "%s", fault)
		}
	}
	g, err := game.FromSchema(w.Schema)
	if err != nil {
		return nil, protocol.Final(protocol.CodeSchema, "the server's %v", err)
	}
	return g, nil
}

// schemaFault says why the client's own game cannot be played with a server's schema, or is empty if it can.
func (r *Replica) schemaFault(schema string) string {
	difference := state.Difference(r.game.Schema(), schema)
	if difference == "" {
		return ""
	}
	return "the server has another schema: " + difference
}

// beginSession replaces the session. The game hears the end of the old one before it hears of the new.
func (r *Replica) beginSession(server *game.Game, epoch clock.Epoch, schedule clock.Schedule, w *wire.Welcome) {
	if old := r.session; old != nil && !old.isService {
		r.callbacks.later(func() { r.deliverDeparture(old) })
	}
	r.session = &session{
		game:      r.game,
		server:    newServerGame(server, r.game),
		epoch:     epoch,
		isService: w.IsQueue || w.IsRoomList,
		counters:  r.counters,
		clock:     serverClock{schedule: schedule},
		decoder:   newDecoder(r.game),
		view:      view.New(r.game, r.options.View, w.AppliedSnapshotID),
		predictor: predict.New(r.game, r.now, schedule, r.options.Lead, r.counters),
		updates:   newUpdateTimer(),
		kindBits:  make([]uint64, len(r.game.Kinds())),
	}
	if !r.session.isService {
		r.callbacks.later(r.callbacks.enter)
	}
}
