package state

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// cellsPerRadius weighs the cells that a query visits against the points that it tests in vain.
const cellsPerRadius = 2

// A Grid finds the points that lie near a place. It is a spatial hash: square cells are hashed into buckets, so the
// world needs no bounds. A point is known by its row, which counts the points in the order in which they were added.
type Grid struct {
	cellsPerUnit float64
	added        []point // by row
	points       []point // by bucket
	starts       []int32 // where each bucket starts in points, and then where the last one ends

	// found has a bit for each row, which sorts a query's result. used has a byte for each word of that, so that a
	// query need not read them all. Both are clear between queries.
	found []uint64
	used  []byte
}

type point struct {
	x, y   float64
	row    int32
	bucket uint32
}

// Build indexes a table whose layout has both axes. Queries are fastest with about the given radius.
func (g *Grid) Build(t *Table, radius float64) {
	g.Reset()
	for row := range t.IDs {
		g.Add(t.Position(row))
	}
	g.Index(radius)
}

// Reset removes every point.
func (g *Grid) Reset() { g.added = g.added[:0] }

// Add adds a point. The grid cannot be queried until the next Index.
func (g *Grid) Add(x, y float64) {
	g.added = append(g.added, point{x: x, y: y, row: int32(len(g.added))})
}

// Len returns the number of points.
func (g *Grid) Len() int { return len(g.added) }

// Index puts the points in order of bucket, by a counting sort. Queries are fastest with about the given radius.
func (g *Grid) Index(radius float64) {
	n := len(g.added)
	g.cellsPerUnit = min(cellsPerRadius/radius, math.MaxFloat64)
	g.starts = resize(g.starts, 1<<bits.Len(uint(n))+1)
	g.points = resize(g.points, n)
	g.found = resize(g.found, n/64+1)
	g.used = resize(g.used, (len(g.found)+7)/8*8)
	clear(g.starts)
	for i := range g.added {
		p := &g.added[i]
		p.bucket = g.bucket(g.cellOf(p.x), g.cellOf(p.y))
		g.starts[p.bucket]++
	}
	for i := 1; i < len(g.starts); i++ {
		g.starts[i] += g.starts[i-1]
	}
	for _, p := range g.added {
		g.starts[p.bucket]--
		g.points[g.starts[p.bucket]] = p
	}
}

// Near appends the rows within radius of a point, in rising order.
func (g *Grid) Near(rows []int32, x, y, radius float64) []int32 {
	left, right := g.cellOf(x-radius), g.cellOf(x+radius)
	top, bottom := g.cellOf(y-radius), g.cellOf(y+radius)
	// With more cells to visit than there are buckets, it is cheaper to test every point.
	if float64(right-left+1)*float64(bottom-top+1) >= float64(len(g.starts)) {
		g.mark(g.points, x, y, radius)
	} else {
		for cy := top; cy <= bottom; cy++ {
			first, last := g.bucket(left, cy), g.bucket(right, cy)
			from, to := g.starts[first], g.starts[last+1]
			if first > last {
				// The line of cells runs past the last bucket, and goes on at the first.
				g.mark(g.points[from:], x, y, radius)
				from = 0
			}
			g.mark(g.points[from:to], x, y, radius)
		}
	}
	for i := 0; i < len(g.used); i += 8 {
		for used := binary.LittleEndian.Uint64(g.used[i:]); used != 0; used &= used - 1 {
			at := i + bits.TrailingZeros64(used)/8
			for word := g.found[at]; word != 0; word &= word - 1 {
				rows = append(rows, int32(at*64+bits.TrailingZeros64(word)))
			}
			g.found[at] = 0
		}
	}
	clear(g.used)
	return rows
}

// mark sets the bit in found of each of these points that is within the radius.
func (g *Grid) mark(points []point, x, y, radius float64) {
	found, used := g.found, g.used
	for i := range points {
		p := &points[i]
		// Half of the points pass, in no order, so a branch would often be mispredicted.
		var near uint64
		if Within(p.x-x, p.y-y, radius) {
			near = 1
		}
		at := uint32(p.row) / 64
		found[at] |= near << (uint32(p.row) % 64)
		used[at] = 1
	}
}

// Within reports whether an offset is no longer than a radius.
func Within(dx, dy, radius float64) bool {
	// The conversions keep the compiler from fusing the sum, which would make the edge depend on the machine.
	return float64(dx*dx)+float64(dy*dy) <= radius*radius
}

func (g *Grid) cellOf(v float64) int64 {
	cell := math.Floor(v * g.cellsPerUnit)
	switch {
	case cell < -MaxSteps:
		return -MaxSteps
	case cell > MaxSteps:
		return MaxSteps
	}
	return int64(cell)
}

// bucket gives the cells of one line neighbouring buckets, so that a query reads their points in one run.
func (g *Grid) bucket(cx, cy int64) uint32 {
	hash := uint32(uint64(cy)*0x9e3779b97f4a7c15>>32) + uint32(cx)
	// The buckets are a power of two, and starts has one more entry than that, so this is their mask.
	return hash & uint32(len(g.starts)-2)
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
