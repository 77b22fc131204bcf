package filestore

import (
	"errors"
	"os"
)

// verifyFile checks every page in use and every record, and returns how many records there are. It reads the file
// with no help from bbolt, whose own check faults, panics or loops on a damaged one.
func verifyFile(path string) (records uint64, err error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	w, err := newWalker(f)
	if err != nil {
		return 0, err
	}

	var bucket []byte
	err = w.tree(w.meta.root, func(e element) error {
		if !e.isBucket || string(e.key) != bucketName {
			return damage("it holds a bucket named %.40q", e.key)
		}
		bucket = e.value
		return nil
	})
	if err != nil {
		return 0, err
	}

	var (
		want  *tally
		found tally
	)
	err = w.bucket(bucket, func(e element) error {
		switch {
		case e.isBucket, want == nil && string(e.key) != tallyKey:
			return damage("it holds a stray entry, %.40q", e.key)
		case want == nil:
			t, err := parseTally(e.value)
			want = &t
			return err
		}
		_, sum, err := verifyChecksum(e.key, e.value)
		found.add(sum)
		return err
	})
	if err != nil {
		return 0, err
	}
	if want == nil || found != *want {
		return 0, damage("records are missing or out of date")
	}
	return found.records, w.freelist()
}
