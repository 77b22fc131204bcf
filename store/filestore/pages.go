package filestore

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io"
	"os"
)

// Version 2 of bbolt's file format, which is in the machine's own byte order.
const (
	pageSize     = 4096
	pageHeader   = 16 // ID (8), flags (2), count (2), overflow (4)
	elementSize  = 16
	bucketHeader = 16 // root page (8), sequence (8)
	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10
	boltMagic    = 0xED0CDAED
	maxTreeDepth = 64
)

var native = binary.NativeEndian

type meta struct{ root, freelist, pages, transaction uint64 }

// readMeta returns the newer of the two meta pages. With either one damaged, bbolt would use the other without a
// word, and that may undo the last commit.
func readMeta(f *os.File) (newest meta, err error) {
	for page := range int64(2) {
		var m [64]byte
		_, err := f.ReadAt(m[:], page*pageSize+pageHeader)
		if errors.Is(err, io.EOF) {
			return meta{}, damage("it is empty or cut short")
		}
		if err != nil {
			return meta{}, err
		}
		sum := fnv.New64a()
		sum.Write(m[:56])
		switch {
		case page == 0 && (native.Uint32(m[:]) != boltMagic || native.Uint32(m[8:]) != pageSize):
			return meta{}, damage("it does not start as a store does")
		case native.Uint64(m[56:]) != sum.Sum64():
			return meta{}, damage("meta page %d is damaged, which may hide the last commit", page)
		}
		if transaction := native.Uint64(m[48:]); transaction >= newest.transaction {
			newest = meta{
				root: native.Uint64(m[16:]), freelist: native.Uint64(m[32:]), pages: native.Uint64(m[40:]),
				transaction: transaction,
			}
		}
	}
	return newest, nil
}

// A walker checks that no page is used twice, by a tree or by the free list.
type walker struct {
	file *os.File
	meta meta
	used []bool
}

type element struct {
	key, value []byte
	isBucket   bool
}

func newWalker(f *os.File) (*walker, error) {
	m, err := readMeta(f)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if m.pages > uint64(info.Size()/pageSize) {
		return nil, damage("it is cut short: it has %d bytes, and needs %d", info.Size(), m.pages*pageSize)
	}
	return &walker{file: f, meta: m, used: make([]bool, m.pages)}, nil
}

func (w *walker) markUsed(id uint64) error {
	if id < 2 || id >= w.meta.pages || w.used[id] {
		return damage("page %d is out of range or used twice", id)
	}
	w.used[id] = true
	return nil
}

// read returns a page, with those that it overflows into, and marks them as used.
func (w *walker) read(id uint64) ([]byte, error) {
	if err := w.markUsed(id); err != nil {
		return nil, err
	}
	var header [pageHeader]byte
	if _, err := w.file.ReadAt(header[:], int64(id)*pageSize); err != nil {
		return nil, err
	}
	if native.Uint64(header[:]) != id {
		return nil, damage("page %d has another's number", id)
	}
	overflow := uint64(native.Uint32(header[12:]))
	for i := range overflow {
		if err := w.markUsed(id + 1 + i); err != nil {
			return nil, err
		}
	}
	page := make([]byte, (1+overflow)*pageSize)
	_, err := w.file.ReadAt(page, int64(id)*pageSize)
	return page, err
}

// bucket visits the entries of the bucket that header describes. A small one has its page inline.
func (w *walker) bucket(header []byte, visit func(element) error) error {
	switch {
	case len(header) >= bucketHeader && native.Uint64(header) != 0:
		return w.tree(native.Uint64(header), visit)
	case len(header) >= bucketHeader+pageHeader && native.Uint16(header[bucketHeader+8:]) == leafPage:
		return (&treeWalk{walker: w, visit: visit}).page(header[bucketHeader:], nil, 0)
	}
	return damage("it has no bucket of saves")
}

func (w *walker) tree(root uint64, visit func(element) error) error {
	return (&treeWalk{walker: w, visit: visit}).child(root, nil, 0)
}

// A treeWalk visits one tree's entries, and checks that a search would find each.
type treeWalk struct {
	*walker
	visit func(element) error
	last  []byte
}

func (d *treeWalk) child(id uint64, firstKey []byte, depth int) error {
	page, err := d.read(id)
	if err != nil {
		return err
	}
	return d.page(page, firstKey, depth)
}

func (d *treeWalk) page(page, firstKey []byte, depth int) error {
	flags, count := native.Uint16(page[8:]), int(native.Uint16(page[10:]))
	bad := func() error { return damage("page %d is malformed", native.Uint64(page)) }
	if flags != branchPage && flags != leafPage || pageHeader+count*elementSize > len(page) ||
		count == 0 && (depth > 0 || flags == branchPage) || depth > maxTreeDepth {
		return bad()
	}
	for i := range count {
		e := page[pageHeader+i*elementSize:]
		word := func(n int) uint64 { return uint64(native.Uint32(e[4*n:])) }
		// A branch element is: offset (4), key size (4), child page (8). A leaf's is: flags, offset, key size and value
		// size (4 each).
		start, keySize, valueSize := word(0), word(1), uint64(0)
		if flags == leafPage {
			start, keySize, valueSize = word(1), word(2), word(3)
		}
		if keySize == 0 || start+keySize+valueSize > uint64(len(e)) {
			return bad()
		}
		key := e[start : start+keySize]
		var err error
		switch {
		case i == 0 && firstKey != nil && !bytes.Equal(key, firstKey), bytes.Compare(key, d.last) <= 0:
			err = bad()
		case flags == branchPage:
			err = d.child(native.Uint64(e[8:]), key, depth+1)
		default:
			d.last = key
			err = d.visit(element{key: key, value: e[start+keySize:][:valueSize], isBucket: word(0)&1 != 0})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// freelist marks the free pages as used. If it listed a page in use, a later commit would write over a save.
func (w *walker) freelist() error {
	page, err := w.read(w.meta.freelist)
	if err != nil {
		return err
	}
	count, ids := uint64(native.Uint16(page[10:])), page[pageHeader:]
	if count == 0xFFFF {
		// The count is too large for the header, and takes the place of the first ID.
		count = native.Uint64(ids)
		ids = ids[8:]
	}
	if native.Uint16(page[8:]) != freelistPage || count > uint64(len(ids)/8) {
		return damage("its list of free pages is malformed")
	}
	for i := range count {
		if err := w.markUsed(native.Uint64(ids[8*i:])); err != nil {
			return err
		}
	}
	return nil
}
