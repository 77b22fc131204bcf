package order

import (
	"errors"
	"fmt"

	"github.com/tactus-netcode/tactus/clock"
)

// Limits on a ledger.
const (
	// MaxRepairable and MaxRepairableBytes bound what the server keeps for repair. Past either the oldest goes, and
	// a client that asks for it gets a full sync.
	MaxRepairable      = 4096
	MaxRepairableBytes = 4 << 20
	// LastSnapshotID is JavaScript's largest safe integer.
	LastSnapshotID clock.SnapshotID = 1<<53 - 1
)

// ErrBadReceipt marks a receipt that no honest client could have sent.
var ErrBadReceipt = errors.New("bad receipt")

// A Receipt is a client's acknowledgement of snapshots, with a list of those that it wants resent.
type Receipt struct {
	Acked   clock.SnapshotID // the events of every snapshot up to this one have been applied
	Decoded clock.SnapshotID // the newest snapshot whose state it has, which can serve as a baseline
	Missing []clock.SnapshotID
}

// A Ledger is the server's side of the log: it issues snapshot IDs, checks receipts, and keeps what a repair needs.
//
// The entries kept have consecutive IDs that end at Newest.
type Ledger[T any] struct {
	// Newest is the last ID issued. Acked and Decoded are from the newest receipt.
	Newest, Acked, Decoded clock.SnapshotID

	kept  Queue[retained[T]]
	bytes int
}

// A retained value has been sent, and is kept until it is acknowledged.
type retained[T any] struct {
	value    T
	size     int
	repaired bool
}

// Issue takes the next ID for a snapshot. It is not ok once the IDs are used up.
func (l *Ledger[T]) Issue(v T, size int) (id clock.SnapshotID, ok bool) {
	if l.Newest >= LastSnapshotID {
		return 0, false
	}
	l.Newest++
	l.kept.Push(retained[T]{value: v, size: size})
	l.bytes += size
	for l.kept.Len() > MaxRepairable || l.bytes > MaxRepairableBytes {
		l.bytes -= l.kept.Pop().size
	}
	return l.Newest, true
}

// Receive takes in a receipt. One that arrives after a later one is not fresh, and changes nothing.
func (l *Ledger[T]) Receive(r Receipt) (fresh bool, err error) {
	if err := l.check(r); err != nil {
		return false, fmt.Errorf("%w: %w", ErrBadReceipt, err)
	}
	if r.Acked < l.Acked || r.Decoded < l.Decoded {
		return false, nil
	}
	l.Decoded = r.Decoded
	l.acknowledge(r.Acked)
	return true, nil
}

func (l *Ledger[T]) check(r Receipt) error {
	switch {
	case r.Decoded > l.Newest:
		return fmt.Errorf("names snapshot %d, and the newest sent is %d", r.Decoded, l.Newest)
	case r.Acked > r.Decoded:
		return fmt.Errorf("acknowledges snapshot %d, beyond its own newest, %d", r.Acked, r.Decoded)
	case r.Acked < l.Acked && r.Decoded > l.Decoded, r.Acked > l.Acked && r.Decoded < l.Decoded:
		return fmt.Errorf("goes back from %d and %d to %d and %d", l.Acked, l.Decoded, r.Acked, r.Decoded)
	case len(r.Missing) > MaxMissing:
		return fmt.Errorf("lists %d missing snapshots, and the limit is %d", len(r.Missing), MaxMissing)
	}
	last := r.Acked
	for _, id := range r.Missing {
		if id <= last || id > l.Newest {
			return fmt.Errorf("lists snapshot %d as missing after %d, and the newest sent is %d", id, last, l.Newest)
		}
		last = id
	}
	return nil
}

func (l *Ledger[T]) acknowledge(id clock.SnapshotID) {
	l.Acked = id
	for clock.SnapshotID(l.kept.Len()) > l.Newest-id {
		l.bytes -= l.kept.Pop().size
	}
}

// Repair returns what to resend for a missing ID. Repairs travel reliably, so due is true only the first time that an
// ID is asked for on a connection. If the entry is no longer kept, gone is true.
func (l *Ledger[T]) Repair(id clock.SnapshotID) (v T, due, gone bool) {
	items := l.kept.Items()
	if l.Newest-id >= clock.SnapshotID(len(items)) {
		return v, false, true
	}
	e := &items[len(items)-1-int(l.Newest-id)]
	due = !e.repaired
	e.repaired = true
	return e.value, due, false
}

// Bytes returns the size of the entries kept.
func (l *Ledger[T]) Bytes() int { return l.bytes }

// Forget gives up every entry, so that none can be repaired.
func (l *Ledger[T]) Forget() {
	l.kept = Queue[retained[T]]{}
	l.bytes = 0
}

// Kept returns the entries that can still be repaired, oldest first.
func (l *Ledger[T]) Kept() []T { return values(l.kept.Items()) }

func values[T any](items []retained[T]) []T {
	all := make([]T, len(items))
	for i, k := range items {
		all[i] = k.value
	}
	return all
}

// Resume starts a new connection, on which the client says that it has applied the log up to some ID.
func (l *Ledger[T]) Resume(applied clock.SnapshotID) {
	l.acknowledge(max(l.Acked, min(applied, l.Newest)))
	l.Decoded = l.Acked
	for i := range l.kept.Items() {
		l.kept.Items()[i].repaired = false
	}
}
