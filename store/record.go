package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
)

// A Record is what one commit left under one key.
type Record struct {
	// Value is empty if the key holds nothing.
	Value    []byte
	Revision Revision
	// CommitID names the commit that wrote the record.
	CommitID string
	// CommitKeys lists every key of that commit. Only the record of its first key has the list, so that a commit's
	// size is linear in its keys.
	CommitKeys []string
}

var errBadRecord = errors.New("store: not a record")

// MarshalBinary packs r, for a store that keeps each record in one column or message. It never fails.
func (r Record) MarshalBinary() ([]byte, error) {
	b := binary.AppendUvarint(nil, uint64(r.Revision))
	b = binary.AppendUvarint(b, uint64(len(r.CommitKeys)))
	for _, text := range append([]string{r.CommitID}, r.CommitKeys...) {
		b = append(binary.AppendUvarint(b, uint64(len(text))), text...)
	}
	return append(binary.AppendUvarint(b, uint64(len(r.Value))), r.Value...), nil
}

// UnmarshalBinary reverses [Record.MarshalBinary]. It keeps no reference to data.
func (r *Record) UnmarshalBinary(data []byte) error {
	ok := true
	number := func() uint64 {
		v, n := binary.Uvarint(data)
		ok = ok && n > 0
		data = data[max(n, 0):]
		return v
	}
	prefixed := func() (b []byte) {
		n := number()
		ok = ok && n <= uint64(len(data))
		if ok {
			b, data = data[:n], data[n:]
		}
		return b
	}
	revision := number()
	keys := number()
	read := Record{Revision: Revision(revision), CommitID: string(prefixed())}
	for ; ok && keys > 0; keys-- {
		read.CommitKeys = append(read.CommitKeys, string(prefixed()))
	}
	read.Value = bytes.Clone(prefixed())
	if !ok || len(data) > 0 {
		return errBadRecord
	}
	*r = read
	return nil
}

func (r Record) clone() Record {
	r.Value = bytes.Clone(r.Value)
	r.CommitKeys = slices.Clone(r.CommitKeys)
	return r
}
