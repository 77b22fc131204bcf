package snapshot

import (
	"fmt"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// parcelsAhead is how many bytes of parcels may wait to be sent before no more are made. A parcel holds its entity as
// it was then, so none should wait for long.
const parcelsAhead = 64 << 10

// parcels sends the records that are too large for a snapshot, a part at a time beside the snapshots. They last for
// as long as the client has a baseline.
type parcels struct {
	open order.Queue[*parcel] // those that the client must keep, by rising number
	// done counts the parcels before those, and told is how many of them the client has been told of.
	done, told uint64
	// made, sent and arrived count the bytes of all parcels.
	made, sent, arrived uint64
	// tooLarge is the size of a record that can never be sent, or zero.
	tooLarge int
}

type parcel struct {
	number uint64
	record state.Record
	// packed is let go of once it has arrived.
	packed []byte
	// start and end are its place among the bytes of all parcels.
	start, end uint64
	// namedIn is the last snapshot that has named it, or zero. With unwanted no other will.
	namedIn  clock.SnapshotID
	unwanted bool
}

func (e *entry) dropParcel() {
	if e.parcel != nil {
		e.parcel.unwanted = true
		e.parcel = nil
	}
}

func (p *parcels) hasRoom() bool {
	if p.open.Len() == 0 {
		return true
	}
	kept := p.made - p.open.Items()[0].start
	return p.open.Len() < protocol.MaxParcels && p.made-p.sent < parcelsAhead && kept+wire.MaxServerFrame <= protocol.MaxParcelBytes
}

func (p *parcels) add(t *table, record state.Record) *parcel {
	b := protocol.PackParcel(t.kind, t.owned, t.layout, record)
	if len(b) > wire.MaxServerFrame {
		p.tooLarge = len(b)
	}
	next := &parcel{number: p.done + uint64(p.open.Len()) + 1, record: t.layout.NewRecord(), packed: b, start: p.made}
	next.record.Set(record)
	p.made += uint64(len(b))
	next.end = p.made
	p.open.Push(next)
	return next
}

func (p *parcels) hasArrived(one *parcel) bool { return p.arrived >= one.end }

func (p *parcels) unsent() int { return int(p.made - p.sent) }

// acknowledge takes a client's count of the bytes that have come, and reports whether that is more than before.
func (p *parcels) acknowledge(arrived uint64) (progress bool, err error) {
	if arrived > p.sent {
		return false, fmt.Errorf("%w: counts %d bytes of parts, and %d were sent", order.ErrBadReceipt, arrived, p.sent)
	}
	progress = arrived > p.arrived
	p.arrived = max(p.arrived, arrived)
	return progress, nil
}

// resume goes back to the bytes that a client has of an earlier connection, and reports whether it can have that many.
func (p *parcels) resume(arrived uint64) bool {
	if arrived < p.arrived || arrived > p.sent {
		return false
	}
	p.sent = arrived
	p.arrived = arrived
	p.told = 0
	return true
}

// nextPart fills in up to some bytes, and reports whether there is anything to say. The client has decoded a snapshot, and
// will decode none before that.
func (p *parcels) nextPart(part *wire.Part, room int, decoded clock.SnapshotID) bool {
	for p.open.Len() > 0 {
		oldest := p.open.Items()[0]
		if !oldest.unwanted || oldest.namedIn > decoded || !p.hasArrived(oldest) {
			break
		}
		p.open.Pop()
		p.done++
	}
	*part = wire.Part{ParcelsDone: p.done}
	for _, one := range p.open.Items() {
		if p.hasArrived(one) {
			one.packed = nil
		} else if p.sent >= one.start && p.sent < one.end {
			unsent := one.packed[p.sent-one.start:]
			n := min(len(unsent), room-len(part.Data))
			part.Data = append(part.Data, unsent[:n]...)
			p.sent += uint64(n)
		}
	}
	hasNews := len(part.Data) > 0 || p.told < p.done
	p.told = p.done
	return hasNews
}
