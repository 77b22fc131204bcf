package protocol

import (
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// MarkSkipped has a receipt say that a snapshot before its newest was not decoded. Those more than BaselineWindow
// before it no longer matter.
func MarkSkipped(r *wire.Receipt, id clock.SnapshotID) {
	bit := uint64(r.NewestSnapshotID - id - 1)
	if bit >= BaselineWindow {
		return
	}
	for uint64(len(r.Skipped)) <= bit/8 {
		r.Skipped = append(r.Skipped, 0)
	}
	r.Skipped[bit/8] |= 1 << (bit % 8)
}

// IsSkipped reports whether a receipt says that of a snapshot.
func IsSkipped(r *wire.Receipt, id clock.SnapshotID) bool {
	bit := uint64(r.NewestSnapshotID - id - 1)
	return id < r.NewestSnapshotID && bit/8 < uint64(len(r.Skipped)) && r.Skipped[bit/8]>>(bit%8)&1 == 1
}
