package order

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
)

const (
	// MaxFragments is the most datagrams that one snapshot is split over.
	MaxFragments = 8
	// maxPartial bounds the snapshots being put together. Past it the oldest is given up, and repaired like any loss.
	maxPartial = 16
)

// An Assembler puts split snapshots back together.
type Assembler struct {
	partial []partial
}

type partial struct {
	id      clock.SnapshotID
	parts   [][]byte
	missing int
}

// Add takes in one fragment, and returns the whole once every part has come.
func (a *Assembler) Add(id clock.SnapshotID, index, count uint32, data []byte) ([]byte, error) {
	if count > MaxFragments || index >= count || len(data) == 0 {
		return nil, fmt.Errorf("fragment %d of %d, with %d bytes; a snapshot has at most %d", index, count, len(data), MaxFragments)
	}
	i := slices.IndexFunc(a.partial, func(p partial) bool { return p.id == id })
	if i < 0 {
		if len(a.partial) == maxPartial {
			a.partial = slices.Delete(a.partial, 0, 1)
		}
		i = len(a.partial)
		a.partial = append(a.partial, partial{id: id, parts: make([][]byte, count), missing: int(count)})
	}
	p := &a.partial[i]
	if len(p.parts) != int(count) {
		return nil, fmt.Errorf("snapshot %d comes in both %d and %d fragments", id, len(p.parts), count)
	}
	if p.parts[index] == nil {
		p.parts[index] = bytes.Clone(data)
		p.missing--
	}
	if p.missing > 0 {
		return nil, nil
	}
	whole := bytes.Join(p.parts, nil)
	a.partial = slices.Delete(a.partial, i, i+1)
	return whole, nil
}
