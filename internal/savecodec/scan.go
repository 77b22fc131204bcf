package savecodec

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// A savedSection is a section whose bytes have been checked, and not yet decoded.
type savedSection struct {
	section
	body    []byte   // its rows
	ids     []uint64 // of a kind's entities
	nonZero bool     // it has an entity, or a shared state that is not zero
	history *history
	// migrated says that loading has run a migration on one of its rows.
	migrated bool
}

// A scanned save is split into its sections, which still point into its bytes.
type scanned struct {
	version, nextID uint64
	sections        []*savedSection // the game's
	controllers     *savedSection   // nil if there are none
}

func scan(data []byte) (*scanned, error) {
	var (
		r         = &reader{rest: data}
		save      scanned
		histories map[sectionKey]*history
		ids       []uint64
	)
	save.version, save.nextID = r.header()
	for head := range r.sections {
		s := r.scanRows(head)
		var err error
		switch {
		case r.err != nil:
			return nil, fmt.Errorf("%v: %w", s, r.err)
		case s.name != bookkeeping:
			save.sections = append(save.sections, s)
			ids = append(ids, s.ids...)
		case s.isKind:
			save.controllers = s
		default:
			histories, err = readHistories(s)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, s := range save.sections {
		s.history = histories[s.sectionKey]
		if s.history != nil {
			s.history.annotate(s.shape)
		}
	}
	r.checkIDs(ids, save.nextID)
	return &save, r.err
}

func (r *reader) scanRows(head section) *savedSection {
	s := &savedSection{section: head, nonZero: head.isKind && head.rows > 0}
	start := r.rest
	if s.isKind {
		s.ids = make([]uint64, 0, s.rows)
	}
	for i := 0; i < s.rows && r.err == nil; i++ {
		if s.isKind {
			s.ids = append(s.ids, r.uvarint())
		}
		s.nonZero = r.skip(s.shape) || s.nonZero
	}
	s.body = r.since(start)
	return s
}

func (r *reader) checkIDs(ids []uint64, next uint64) {
	slices.Sort(ids)
	for i, id := range ids {
		if id >= next || i > 0 && id == ids[i-1] {
			r.fail(fmt.Sprintf("entity %d comes twice, or is not below the next ID, %d", id, next))
			return
		}
	}
}

// carry copies the section, to be written back as it is.
func (s *savedSection) carry() carriedSection {
	b := s.shape.appendTo(s.appendTo(nil))
	if s.isKind {
		b = binary.LittleEndian.AppendUint32(b, uint32(s.rows))
	}
	return carriedSection{sectionKey: s.sectionKey, whole: append(b, s.body...), history: s.history.encode()}
}
