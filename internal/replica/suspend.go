package replica

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// Suspend closes the replica without leaving the zone, and returns what a new one needs to go on with the session.
// That is nil if there is no session. The bytes hold its secret.
func (r *Replica) Suspend() []byte {
	if r.ended != nil {
		return nil
	}
	var b []byte
	if r.greeter.hasSeat() {
		saved := wire.SavedSession{
			Zone:       r.greeter.zone,
			URL:        r.dialer.url,
			QuickMatch: r.greeter.wish.QuickMatch,
			Ticket:     r.greeter.ticket,
			Resume:     r.greeter.resume(r.progress()),
			HasResume:  r.greeter.canResume(),
			Outbox:     r.messages.unacknowledged(),
		}
		b = saved.Append(nil)
		// The next client sends them, so they are not lost.
		r.resetMessages()
	}
	r.end(protocol.Final(protocol.CodeLeft, "the client was suspended"))
	return b
}

// restore goes on from what Suspend returned, if there is anything.
func (r *Replica) restore(b []byte) error {
	if len(b) == 0 {
		return nil
	}
	var saved wire.SavedSession
	if err := saved.Unmarshal(slices.Clone(b)); err != nil {
		return fmt.Errorf("the saved session: %w", err)
	}
	r.dialer.url = cmp.Or(saved.URL, r.dialer.url)
	r.greeter.restore(&saved, r.dialer.url)
	switch {
	case saved.HasResume:
		r.messages.restore(saved.Resume.DeliveredMessageSequence, saved.Outbox)
	case len(saved.Outbox) > 0:
		// These were sent during a move, and nothing says that the account is still the same.
		r.queueMissed()
	}
	return nil
}
