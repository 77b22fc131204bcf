package filestore

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"go.etcd.io/bbolt"
)

// populate makes a closed store with branch pages, overflow pages, free pages and a copy.
func populate(t *testing.T) (path string) {
	s := open(t, newPath(t), Options{})
	for i := range 24 {
		must(t, put(s, fmt.Sprint("profile/", i%12), strings.Repeat(fmt.Sprint(i), 150)))
	}
	must(t, errors.Join(put(s, "zone/a", strings.Repeat("world", 1000)), s.Close()))
	return s.path
}

func dump(t *testing.T, s *Store) string {
	keys, err := s.Keys(t.Context(), "")
	must(t, err)
	var all strings.Builder
	for _, key := range keys {
		newest, err1 := s.Load(t.Context(), key)
		previous, err2 := s.Previous(t.Context(), key)
		must(t, errors.Join(err1, err2))
		for _, r := range []interface{ MarshalBinary() ([]byte, error) }{newest, previous} {
			packed, _ := r.MarshalBinary()
			all.WriteString(key + string(packed))
		}
	}
	return all.String()
}

func wantDamage(t *testing.T, what, path string, err error) {
	t.Helper()
	if !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), path+":") || !strings.Contains(err.Error(), path+".copy") {
		t.Fatalf("%s: got %v, want damage that names the file and its copy", what, err)
	}
}

func overwrite(t *testing.T, path string, at int, data []byte) {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	_, err = f.WriteAt(data, int64(at))
	must(t, errors.Join(err, f.Close()))
}

func TestUnusableFileIsRefusedAndLeftAlone(t *testing.T) {
	path := populate(t)
	good, goodCopy := read(t, path), read(t, path+".copy")
	foreign := func(options *bbolt.Options, buckets ...string) []byte {
		db, err := bbolt.Open(newPath(t), 0o600, options)
		must(t, err)
		for _, name := range buckets {
			must(t, db.Update(func(tx *bbolt.Tx) error { _, err := tx.CreateBucket([]byte(name)); return err }))
		}
		defer func() { must(t, db.Close()) }()
		return read(t, db.Path())
	}
	files := map[string][]byte{
		"text":               bytes.Repeat([]byte("name,score\n"), 2000),
		"zeros":              make([]byte, len(good)),
		"bbolt, empty":       foreign(nil),
		"bbolt, another's":   foreign(&bbolt.Options{NoFreelistSync: true}, "users"),
		"bbolt, large pages": foreign(&bbolt.Options{PageSize: 16384}, "users"),
		"bbolt, same bucket": foreign(nil, bucketName),
	}
	for page := range 2 {
		data := bytes.Clone(good)
		data[page*pageSize+pageHeader+48]++
		files[fmt.Sprint("meta page ", page)] = data
	}
	// A copy has no spare room at its end, so each cut loses something.
	for size := 0; size < len(goodCopy); size += pageSize / 2 {
		files[fmt.Sprint("cut to ", size)] = goodCopy[:size]
	}
	for name, data := range files {
		must(t, os.WriteFile(path, data, 0o600))
		for _, readOnly := range []bool{false, true} {
			_, err := Open(path, Options{ReadOnly: readOnly})
			wantDamage(t, name, path, err)
		}
		if !bytes.Equal(read(t, path), data) || !bytes.Equal(read(t, path+".copy"), goodCopy) {
			t.Fatalf("%s: a file changed", name)
		}
	}

	must(t, os.Remove(path))
	_, err := Open(path, Options{})
	wantDamage(t, "missing", path, err)
	must(t, os.Rename(path+".copy", path))
	if got := valueIn(t, path, "zone/a"); got != strings.Repeat("world", 1000) {
		t.Errorf("the restored copy holds %.20q", got)
	}
}

// Much of a file is unused, so a flip may do no harm. What it may never do is change a record or the free list.
func TestFlippedByteIsRefusedOrHarmless(t *testing.T) {
	path := populate(t) + ".copy"
	good := read(t, path)
	s := open(t, path, Options{CopyEvery: -1})
	want, free, refused := dump(t, s), s.db.Stats().FreePageN, 0
	must(t, s.Close())
	for at := range good {
		// Structure is at the start of each page.
		if at%pageSize >= 96 && at%97 != 0 {
			continue
		}
		overwrite(t, path, at, []byte{good[at] ^ 1<<(at/3%8)})
		if s, err := Open(path, Options{CopyEvery: -1}); err != nil {
			wantDamage(t, fmt.Sprint("byte ", at), path, err)
			refused++
		} else {
			if dump(t, s) != want || s.db.Stats().FreePageN > free {
				t.Fatalf("flipping byte %d changed what the store holds", at)
			}
			must(t, s.Close())
		}
		overwrite(t, path, at, good[at:at+1])
	}
	if refused == 0 || !bytes.Equal(read(t, path), good) {
		t.Errorf("%d flips were refused, or opening wrote to the file", refused)
	}
}

func TestLostRecordIsNoticed(t *testing.T) {
	path := populate(t)
	edit(t, path, func(b *bbolt.Bucket) error { return b.Delete([]byte(slotNewest + "profile/3")) })
	_, err := Open(path, Options{})
	wantDamage(t, "lost record", path, err)
}

func TestFreeListThatNamesALivePageIsRefused(t *testing.T) {
	path := populate(t)
	f, err := os.Open(path)
	must(t, err)
	m, err := readMeta(f)
	must(t, errors.Join(err, f.Close()))
	overwrite(t, path, int(m.freelist)*pageSize+pageHeader, native.AppendUint64(nil, m.root))
	_, err = Open(path, Options{})
	wantDamage(t, "free list", path, err)
}

func TestNewerFormatIsNotCalledDamage(t *testing.T) {
	path := populate(t)
	entry, _ := appendChecksum([]byte(tallyKey), []byte{format + 1})
	edit(t, path, func(b *bbolt.Bucket) error { return b.Put([]byte(tallyKey), entry) })
	if _, err := Open(path, Options{}); err == nil || errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "newer release") {
		t.Errorf("got %v", err)
	}
}

func edit(t *testing.T, path string, change func(*bbolt.Bucket) error) {
	db, err := bbolt.Open(path, 0, nil)
	must(t, err)
	must(t, errors.Join(db.Update(func(tx *bbolt.Tx) error { return change(tx.Bucket([]byte(bucketName))) }), db.Close()))
}

func TestDamageWhileOpenStopsCommitsAndSparesTheCopy(t *testing.T) {
	for name, harm := range map[string]func(t *testing.T, path string){
		"emptied":      func(t *testing.T, path string) { must(t, os.Truncate(path, 0)) },
		"cut short":    func(t *testing.T, path string) { must(t, os.Truncate(path, 2*pageSize)) },
		"removed":      func(t *testing.T, path string) { must(t, os.Remove(path)) },
		"metas zeroed": func(t *testing.T, path string) { overwrite(t, path, 0, make([]byte, 2*pageSize)) },
		"pages zeroed": func(t *testing.T, path string) {
			overwrite(t, path, 2*pageSize, make([]byte, len(read(t, path))-2*pageSize))
		},
		"another key's value": func(t *testing.T, path string) {
			overwrite(t, path, 0, bytes.ReplaceAll(read(t, path), []byte("world"), []byte("w0rld")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				path := populate(t)
				goodCopy, s := read(t, path+".copy"), open(t, path, Options{})
				harm(t, path)
				// Damage that this commit does not touch is found by the copy that follows it.
				_ = put(s, "profile/1", "new")
				synctest.Wait()
				wantDamage(t, "commit", path, put(s, "profile/1", "newer"))
				wantDamage(t, "close", path, s.Close())
				if !bytes.Equal(read(t, path+".copy"), goodCopy) {
					t.Error("the copy was replaced")
				}
			})
		})
	}
}
