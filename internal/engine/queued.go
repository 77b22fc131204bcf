package engine

import "github.com/tactus-netcode/tactus/internal/order"

func (s *session) eventBytes() int { return s.waitingBytes + s.ledger.Bytes() }

func (s *session) queuedBytes() int { return s.outbox.Bytes() + s.heldBytes + s.eventBytes() }

// account counts what the session has queued against the server's bound, and reports whether the session goes on.
//
// A session that is shed for its events only loses those, and its client is told. Reliable messages are never lost
// from a session that goes on, so one that is shed for those ends.
func (s *session) account() bool {
	if s.share.Set(s.queuedBytes()) {
		return true
	}
	if s.eventBytes() > s.queuedBytes()/2 && !s.player.gone {
		s.waiting, s.waitingBytes = order.Queue[logged]{}, 0
		s.ledger.Forget()
		s.needsFullSync = true
		s.share = s.zone.host.Queued.Open(func() {})
		return true
	}
	why := retryable(farewell(CodeSlow, "the server is short of memory, and had the most waiting for this client"))
	s.hangUp(why)
	_ = s.outbox.Acknowledge(s.outbox.Newest) // the newest is always in range
	s.held, s.heldBytes = order.Queue[heldMessage]{}, 0
	if s.player.session == s && s.player.leaving == nil {
		s.player.leaving = why
	}
	return false
}

// forget lets go of a session that nobody can come back to.
func (s *session) forget() {
	s.share.Close()
	s.lastView.release()
	s.lastView = nil
}
