package protocol

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A parcel is one entity's record that is too large for a snapshot. They are numbered from 1, and
// travel one after another on the reliable channel, cut into parts. A snapshot names one once it has arrived.
const (
	// MaxParcels bounds those that a client has to keep at once, and MaxParcelBytes their size in all.
	MaxParcels     = 64
	MaxParcelBytes = 2 * wire.MaxServerFrame

	parcelHeaderBytes = 4
)

// PackParcel returns the parcel of a record, which is in the form that its owner gets or that every viewer does.
func PackParcel(kind int, owned bool, layout *state.Layout, record state.Record) []byte {
	var w state.Writer
	w.Bits(0, 8*parcelHeaderBytes)
	w.Bool(owned)
	w.Uint(uint64(kind))
	layout.WriteDelta(&w, record, layout.Zero())
	b := w.Bytes()
	binary.LittleEndian.PutUint32(b, uint32(len(b)-parcelHeaderBytes))
	return b
}

// Parcels are those that a client has received since its last snapshot with no baseline. The zero value has none.
type Parcels struct {
	// Received counts the bytes of all the parts.
	Received uint64

	unread []byte
	kept   order.Queue[parcel]
	// dropped counts the parcels before those kept, and keptBytes is the size of those.
	dropped   uint64
	keptBytes int
}

type parcel struct {
	layout *state.Layout
	record state.Record
	size   int
}

// Add takes the next part. It adds the size of each parcel that this completes to its kind's count.
func (p *Parcels) Add(g *game.Game, part []byte, kindBits []uint64) error {
	p.Received += uint64(len(part))
	p.unread = append(p.unread, part...)
	for len(p.unread) >= parcelHeaderBytes {
		size := int64(binary.LittleEndian.Uint32(p.unread))
		if int64(p.keptBytes)+size > MaxParcelBytes || p.kept.Len() == MaxParcels {
			return fmt.Errorf("more than %d parcels at once, or %d bytes", MaxParcels, MaxParcelBytes)
		}
		if int64(len(p.unread)-parcelHeaderBytes) < size {
			return nil
		}
		if err := p.read(g, p.unread[parcelHeaderBytes:][:size], kindBits); err != nil {
			return fmt.Errorf("parcel %d: %w", p.dropped+uint64(p.kept.Len())+1, err)
		}
		p.unread = p.unread[parcelHeaderBytes+size:]
	}
	if len(p.unread) == 0 {
		p.unread = nil
	}
	return nil
}

func (p *Parcels) read(g *game.Game, b []byte, kindBits []uint64) error {
	r := state.NewReader(b)
	layouts := g.ViewedLayouts()
	if r.Bool() {
		layouts = g.ExactLayouts()
	}
	kind := r.Uint()
	if kind >= uint64(len(layouts)) {
		return errors.New("the game has no such kind")
	}
	next := parcel{layout: layouts[kind], record: layouts[kind].NewRecord(), size: len(b)}
	next.layout.ReadDelta(&r, next.record)
	p.kept.Push(next)
	p.keptBytes += next.size
	kindBits[kind] += 8 * uint64(next.size)
	return r.Finish()
}

// Record returns what a parcel holds, if that is kept and of this layout.
func (p *Parcels) Record(number uint64, layout *state.Layout) (state.Record, bool) {
	if number <= p.dropped || number > p.dropped+uint64(p.kept.Len()) {
		return state.Record{}, false
	}
	found := p.kept.Items()[number-p.dropped-1]
	if found.layout != layout {
		return state.Record{}, false
	}
	return found.record, true
}

// Drop lets go of the parcels up to a number.
func (p *Parcels) Drop(upTo uint64) {
	for p.dropped < upTo && p.kept.Len() > 0 {
		p.keptBytes -= p.kept.Pop().size
		p.dropped++
	}
}
