package finding

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// This file has the coming and going of a queue's players.

// maxRating keeps sums of ratings finite, and far from the limits of a float32.
const maxRating = 1e15

func (q *queue) join(p *zone.Player) error {
	who := p.Identity()
	var waited time.Duration
	if who.Returned != nil {
		if why := who.Returned.Why; !isRoomsLoss(why.Code) {
			return errors.New(why.Reason)
		}
		waited = who.Returned.Waited
	}
	m := &member{player: p, holder: who.Holder(), asked: who.Party, joinedAt: q.zone.Instant()}
	if q.declared.Rating != nil {
		m.rating = q.declared.Rating(unsafe.Pointer(p))
	}
	if math.IsNaN(m.rating) || math.Abs(m.rating) > maxRating {
		q.zone.Warn(zone.BadState, fmt.Sprintf("the queue %q was given a rating of %g", q.declared.Name, m.rating))
		return errors.New("the server has no rating for the player")
	}
	party, err := q.partyFor(m.asked, waited)
	if err != nil {
		return err
	}
	m.party = party
	party.members = append(party.members, m)
	q.members[p] = m
	return nil
}

// isRoomsLoss reports whether a matched player was refused only because its seat or its room had gone. Any other refusal
// would meet it in the next match too.
func isRoomsLoss(code string) bool {
	return code == protocol.CodeFull || code == protocol.CodeNoZone || code == protocol.CodeClosed
}

func (q *queue) partyFor(asked zone.Party, waited time.Duration) (*party, error) {
	p := q.byCode[asked.Code]
	switch {
	case p == nil:
		return q.addParty(asked, waited), nil
	case p.missing() == 0 && asked.IsMoved():
		// The others have given up on it.
		return q.addParty(zone.Party{}, waited), nil
	case p.missing() == 0:
		return nil, fmt.Errorf("the party has its %d players already", p.size)
	case asked.Size != p.size && !asked.IsMoved():
		return nil, fmt.Errorf("the others of the party have given its size as %d, and not %d", p.size, asked.Size)
	}
	return p, nil
}

// addParty puts one that has waited before at the front.
func (q *queue) addParty(code zone.Party, waited time.Duration) *party {
	p := &party{code: code, size: max(code.Size, 1), createdAt: q.zone.Instant(), since: clock.Never, waited: waited}
	at := len(q.parties)
	if waited > 0 {
		at = 0
	}
	q.parties = slices.Insert(q.parties, at, p)
	if p.size > 1 {
		q.byCode[code.Code] = p
	}
	return p
}

func (q *queue) leave(p *zone.Player) {
	m := q.members[p]
	if m == nil {
		return
	}
	delete(q.members, p)
	m.isGone = true
	party := m.party
	party.members = slices.DeleteFunc(party.members, func(other *member) bool { return other == m })
	if party.code.IsMoved() {
		party.size--
	}
	if len(party.members) == 0 && q.byCode[party.code.Code] == party {
		delete(q.byCode, party.code.Code)
	}
}

// welcomed starts an account's wait over, if it has come again with another party.
func (q *queue) welcomed(p *zone.Player) {
	if m := q.members[p]; m != nil && m.asked != p.Identity().Party {
		q.leave(p)
		if err := q.join(p); err != nil {
			p.Kick(err.Error())
		}
	}
	if m := q.members[p]; m != nil {
		m.tell(q.statusOf(m), q.zone.Instant())
	}
}

func (q *queue) statusOf(m *member) wire.QueueStatus {
	return wire.QueueStatus{
		Waiting: uint32(len(q.members)), Missing: uint32(m.party.missing()), Found: m.party.isProposed,
		Party: m.party.code.Code, PartySize: uint32(m.party.size),
	}
}
