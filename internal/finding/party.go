package finding

import (
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/matching"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

const (
	// measureWait is how long a newcomer waits for its first round trip, which on loopback may be too short to measure.
	measureWait = time.Second
	// countEvery is the least time between two statuses that differ only in how many are waiting.
	countEvery = 2 * time.Second
)

// A party is the players that are matched together. One that came alone is a party of one.
type party struct {
	code    zone.Party
	size    int
	members []*member
	// since is when all had first come, or Never.
	createdAt, since clock.Instant
	// waited is how long it had waited before a match that came to nothing.
	waited     time.Duration
	isProposed bool
}

func (p *party) missing() int { return p.size - len(p.members) }

// settle gives up on those whom a move has failed to bring, and starts the wait of a party that is complete.
func (p *party) settle(now clock.Instant) {
	if p.code.IsMoved() && now.Sub(p.createdAt) >= board.HoldTime {
		p.size = len(p.members)
	}
	if p.missing() == 0 {
		p.since = min(p.since, now.Add(-p.waited))
	}
}

// ticket is not ok unless the party can be matched now. It keeps its place meanwhile.
func (p *party) ticket(now clock.Instant) (t matching.Ticket, ok bool) {
	if p.missing() > 0 || p.isProposed {
		return t, false
	}
	t = matching.Ticket{Size: p.size, Waited: now.Sub(p.since)}
	for _, m := range p.members {
		roundTrip := m.player.RoundTrip()
		if !m.isPresent() || !m.hasAnswered() || now < m.pausedUntil || roundTrip == 0 && now.Sub(m.joinedAt) < measureWait {
			return t, false
		}
		t.Rating += m.rating / float64(p.size)
		t.RoundTrip = max(t.RoundTrip, roundTrip)
	}
	return t, true
}

func (p *party) hasAnyOf(holders []board.Holder) bool {
	return slices.ContainsFunc(p.members, func(m *member) bool { return slices.Contains(holders, m.holder) })
}

// A member is one player in a queue.
type member struct {
	player *zone.Player
	holder board.Holder
	// asked is the party that it came with.
	asked    zone.Party
	party    *party
	isGone   bool
	rating   float64
	joinedAt clock.Instant
	// pausedUntil is set if its address has been refused another room.
	pausedUntil clock.Instant
	// askedAt is when it was last told that a match was found.
	askedAt clock.Instant
	told    wire.QueueStatus
	toldAt  clock.Instant
}

func (m *member) isPresent() bool {
	return !m.isGone && m.player.Connected() && !m.player.IsLeaving() && !m.player.IsMoving()
}

// hasAnswered keeps one that has fallen silent out of other matches, until it speaks again.
func (m *member) hasAnswered() bool { return m.player.HeardAt() >= m.askedAt }

func (m *member) tellIfChanged(status wire.QueueStatus, now clock.Instant) {
	isUrgent := status.Found != m.told.Found || status.Missing != m.told.Missing || status.PartySize != m.told.PartySize
	if m.isPresent() && (isUrgent || status.Waiting != m.told.Waiting && now.Sub(m.toldAt) >= countEvery) {
		m.tell(status, now)
	}
}

func (m *member) tell(status wire.QueueStatus, now clock.Instant) {
	m.told = status
	m.toldAt = now
	m.player.SendPacket(func(out *wire.ServerEnvelope) {
		out.HasQueueStatus = true
		out.QueueStatus = status
	})
}
