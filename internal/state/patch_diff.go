package state

import (
	"slices"
	"strings"
)

// elements are those of an array, slice or map in a blob.
type elements struct {
	items   string
	n       int
	size    int     // of each element, or variable
	offsets []int32 // if that is variable, of each element and of the end
}

func (w *blobWork) elementsOf(s *shape, value string) elements {
	e := elements{size: s.item.size}
	e.items, e.n = s.open(value)
	if e.size != variable {
		return e
	}
	first := len(w.offsets)
	at := 0
	for range e.n {
		w.offsets = append(w.offsets, int32(at))
		at += s.item.measure(e.items[at:])
	}
	w.offsets = append(w.offsets, int32(at))
	e.offsets = w.offsets[first:]
	return e
}

func (e *elements) offset(i int) int {
	if e.size == variable {
		return int(e.offsets[i])
	}
	return i * e.size
}

// index returns the element that holds the byte at an offset, or n at the end.
func (e *elements) index(offset int) int {
	switch {
	case offset >= len(e.items):
		return e.n
	case e.size != variable:
		return offset / e.size
	}
	i, found := slices.BinarySearch(e.offsets, int32(offset))
	if !found {
		i--
	}
	return i
}

func (e *elements) span(from, to int) string { return e.items[e.offset(from):e.offset(to)] }

func (e *elements) at(i int) string { return e.span(i, i+1) }

// anchorBytes is how much of two lists must agree for that to be taken as more than chance.
const anchorBytes = 12

// anchor returns the fewest elements from i on that make up anchorBytes, or nothing if too few are left.
func (e *elements) anchor(i int) string {
	if i >= e.n || e.offset(i)+anchorBytes > len(e.items) {
		return ""
	}
	return e.span(i, e.index(e.offset(i)+anchorBytes-1)+1)
}

// find returns where an anchor first starts, from one element to another, or -1.
func (e *elements) find(anchor string, from, to int) int {
	if anchor == "" {
		return -1
	}
	end := min(e.offset(min(to, e.n))+len(anchor), len(e.items))
	for e.offset(from) < end {
		found := strings.Index(e.items[e.offset(from):end], anchor)
		if found < 0 {
			break
		}
		at := e.offset(from) + found
		i := e.index(at)
		if e.offset(i) == at {
			return i
		}
		from = i + 1
	}
	return -1
}

// A differ writes the runs that turn one list into another. Throughout, i is an index in old and j is one in now.
type differ struct {
	shape    *shape
	old, now elements
	limit    int  // the length of the writer at which it may give up
	pending  run  // is not written yet, since the next may extend it
	passed   int  // how many of old the written runs account for
	shifted  bool // it has paired elements of an array or slice that have different indexes
}

// A run is n neighbouring elements that are edited, inserted or removed.
type run struct{ op, i, j, n int }

// ends returns the indexes that follow the run.
func (r run) ends() (i, j int) {
	switch r.op {
	case opInsert:
		return r.i, r.j + r.n
	case opRemove:
		return r.i + r.n, r.j
	}
	return r.i + r.n, r.j + r.n
}

// write packs value, whose elements are d.now, by one method. It may stop early once w is longer than limit.
func (d *differ) write(w *Writer, m method, value string, limit int) {
	w.Bool(m != afresh)
	d.limit = limit
	d.passed = 0
	switch {
	case m == afresh:
		d.shape.writeWhole(w, value, limit)
		return
	case m == inPlace:
		d.replace(w, 0, 0, d.old.n, d.now.n)
	case d.shape.typ.Kind == Map:
		d.mergeKeys(w)
	default:
		d.align(w)
	}
	d.flush(w)
	w.Bits(opEnd, opBits)
}

func (d *differ) add(w *Writer, next run) {
	if next.n == 0 {
		return
	}
	i, j := d.pending.ends()
	if next.op == d.pending.op && next.i == i && next.j == j {
		d.pending.n += next.n
		return
	}
	d.flush(w)
	d.pending = next
}

func (d *differ) flush(w *Writer) {
	r := d.pending
	if r.n == 0 {
		return
	}
	d.pending = run{}
	w.Bits(uint64(r.op), opBits)
	w.Uint(uint64(r.i - d.passed))
	w.gamma(uint64(r.n))
	d.passed, _ = r.ends()
	switch r.op {
	case opInsert:
		d.shape.writeItems(w, d.now.span(r.j, r.j+r.n), d.limit)
	case opEdit:
		for k := 0; k < r.n && w.Len() <= d.limit; k++ {
			d.writeEdit(w, d.now.at(r.j+k), d.old.at(r.i+k))
		}
	}
}

func (d *differ) writeEdit(w *Writer, item, old string) {
	edited := d.shape.item
	if d.shape.typ.Kind == Map {
		key := edited.parts[0].measure(item)
		item = item[key:]
		old = old[key:]
		edited = edited.parts[1]
	}
	edited.writePatch(w, item, old)
}

// equalRun returns how many elements are equal from i and j on, up to a most.
func (d *differ) equalRun(i, j, most int) int {
	same := commonPrefix(d.old.span(i, min(i+most, d.old.n)), d.now.span(j, d.now.n))
	if same == 0 {
		return 0
	}
	return min(d.old.index(d.old.offset(i)+same)-i, d.now.n-j, most)
}

// replace turns the old elements from i up to endI into those from j up to endJ, by pairing them in order.
func (d *differ) replace(w *Writer, i, j, endI, endJ int) {
	for i < endI && j < endJ && w.Len() <= d.limit {
		n := d.equalRun(i, j, min(endI-i, endJ-j))
		if n == 0 {
			d.add(w, run{opEdit, i, j, 1})
			n = 1
		}
		i += n
		j += n
	}
	d.add(w, run{opRemove, i, j, endI - i})
	d.add(w, run{opInsert, endI, j, endJ - j})
}

func (d *differ) mergeKeys(w *Writer) {
	i, j := 0, 0
	for {
		same := d.equalRun(i, j, d.old.n)
		i += same
		j += same
		if i == d.old.n || j == d.now.n {
			break
		}
		next := run{opEdit, i, j, 1}
		switch d.shape.compareKeys(d.old.at(i), d.now.at(j)) {
		case -1:
			next.op = opRemove
		case 1:
			next.op = opInsert
		}
		d.add(w, next)
		i, j = next.ends()
	}
	d.replace(w, i, j, d.old.n, d.now.n)
}

// A match is n equal elements from i and j on.
type match struct{ i, j, n int }

func (d *differ) align(w *Writer) {
	i := d.equalRun(0, 0, d.old.n)
	j := i
	for searches := 0; i < d.old.n || j < d.now.n; searches++ {
		m := d.nextMatch(i, j, searches < maxThoroughSearches)
		d.shifted = d.shifted || m.n > 0 && m.i != m.j
		d.replace(w, i, j, m.i, m.j)
		i = m.i + m.n
		j = m.j + m.n
	}
}

const (
	// searchGrowth is the factor by which the search for a match widens.
	searchGrowth = 4
	// maxThoroughSearches is how many searches in one list go on for a better match than the first that they find.
	maxThoroughSearches = 32
)

// nextMatch finds where the lists agree again after they differ at i and j, or else returns their ends. It looks only a
// few times as far as the match takes it, so that a whole list takes little more than linear time.
func (d *differ) nextMatch(i, j int, thorough bool) match {
	best := match{i: d.old.n, j: d.now.n}
	worth := func(m match) int { return m.n - max(m.i-i, m.j-j) }
	consider := func(x, y int) {
		if x < 0 || y < 0 || best.n > 0 && x-y == best.i-best.j && x >= best.i && x < best.i+best.n {
			return
		}
		for x > i && y > j && d.old.at(x-1) == d.now.at(y-1) {
			x--
			y--
		}
		if best.n > 0 && x >= best.i+best.n && y >= best.j+best.n {
			// It lies past the best, so a later search can still find it.
			return
		}
		m := match{x, y, d.equalRun(x, y, d.old.n)}
		if best.n == 0 || worth(m) > worth(best) {
			best = m
		}
	}
	for radius := searchGrowth; i < d.old.n && j < d.now.n; radius *= searchGrowth {
		if k := d.nextInPlace(i, j, radius); k > 0 {
			consider(i+k, j+k)
			if !thorough {
				break
			}
		}
		for probe := 0; probe <= radius; probe = max(probe+1, probe*2) {
			consider(d.old.find(d.now.anchor(j+probe), i, i+radius), j+probe)
			consider(i+probe, d.now.find(d.old.anchor(i+probe), j, j+radius))
		}
		reach := best.n + max(best.i-i, best.j-j)
		settled := !thorough || best.j+best.n == d.now.n || radius > searchGrowth*reach
		if best.n > 0 && settled || radius >= max(d.old.n-i, d.now.n-j) {
			break
		}
	}
	return best
}

// nextInPlace returns how far on the lists agree again if nothing has moved, or zero if not within a radius.
func (d *differ) nextInPlace(i, j, radius int) int {
	for k := 1; k <= radius && i+k < d.old.n && j+k < d.now.n; k++ {
		old := d.old.items[d.old.offset(i+k):]
		now := d.now.items[d.now.offset(j+k):]
		if old[0] != now[0] {
			continue
		}
		anchor := d.old.anchor(i + k)
		if anchor != "" && strings.HasPrefix(now, anchor) || anchor == "" && old == now {
			return k
		}
	}
	return 0
}
