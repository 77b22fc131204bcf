package filestore

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"go.etcd.io/bbolt"

	"github.com/tactus-netcode/tactus/store"
)

// The file has one bucket. It holds the tally, and each key's records under a slot's prefix.
const (
	format       = 1
	bucketName   = "tactus"
	tallyKey     = "#" // sorts first, so that the format is known before any record is read
	slotNewest   = "n/"
	slotPrevious = "p/"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// checksum covers an entry's key too, so that a value cannot pass for another key's.
func checksum(key, body []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, body)
}

func appendChecksum(key, body []byte) (entry []byte, sum uint32) {
	sum = checksum(key, body)
	return binary.LittleEndian.AppendUint32(body[:len(body):len(body)], sum), sum
}

func verifyChecksum(key, entry []byte) (body []byte, sum uint32, err error) {
	if end := len(entry) - 4; end >= 0 {
		body = entry[:end]
		sum = binary.LittleEndian.Uint32(entry[end:])
		if sum == checksum(key, body) {
			return body, sum, nil
		}
	}
	return nil, 0, damage("the checksum of entry %.80q does not match", key)
}

// A tally counts the records and adds up their checksums. It reveals a record that is missing, or that is intact but
// left from an earlier commit.
type tally struct{ records, sum uint64 }

func (t *tally) add(sum uint32) {
	t.records++
	t.sum += uint64(sum)
}

func (t *tally) remove(sum uint32) {
	t.records--
	t.sum -= uint64(sum)
}

func putTally(b *bbolt.Bucket, t tally) error {
	body := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64([]byte{format}, t.records), t.sum)
	entry, _ := appendChecksum([]byte(tallyKey), body)
	return b.Put([]byte(tallyKey), entry)
}

func parseTally(entry []byte) (tally, error) {
	body, _, err := verifyChecksum([]byte(tallyKey), entry)
	switch {
	case err != nil:
		return tally{}, err
	case len(body) > 0 && body[0] > format:
		return tally{}, fmt.Errorf("a newer release wrote it in format %d, and this one reads up to %d", body[0], format)
	case len(body) != 17:
		return tally{}, damage("its tally has %d bytes", len(body))
	}
	return tally{records: binary.LittleEndian.Uint64(body[1:]), sum: binary.LittleEndian.Uint64(body[9:])}, nil
}

func getRecord(b *bbolt.Bucket, slot, key string) (r store.Record, err error) {
	k := []byte(slot + key)
	entry := b.Get(k)
	if entry == nil {
		return r, nil
	}
	body, _, err := verifyChecksum(k, entry)
	if err != nil {
		return r, err
	}
	err = r.UnmarshalBinary(body)
	return r, err
}

// putRecord makes r a key's newest record, and the one that it replaces the previous.
func putRecord(b *bbolt.Bucket, t *tally, key string, r store.Record) error {
	body, err := r.MarshalBinary()
	if err != nil {
		return err
	}
	previous, err := swap(b, t, []byte(slotNewest+key), body)
	if err != nil || previous == nil {
		return err
	}
	_, err = swap(b, t, []byte(slotPrevious+key), previous)
	return err
}

// swap puts body under key, and returns the body that was there, or nil.
func swap(b *bbolt.Bucket, t *tally, key, body []byte) (old []byte, err error) {
	if entry := b.Get(key); entry != nil {
		var sum uint32
		old, sum, err = verifyChecksum(key, entry)
		if err != nil {
			return nil, err
		}
		t.remove(sum)
	}
	entry, sum := appendChecksum(key, body)
	t.add(sum)
	return old, b.Put(key, entry)
}
