package state

import (
	"math"
	"math/bits"
	"slices"
)

// A Grid finds the rows of a table that lie near a point. It is a spatial hash: square cells are hashed into buckets,
// so the world needs no bounds. Build puts the points in order of bucket by a counting sort.
type Grid struct {
	cell    float64 // the side of a cell
	starts  []int32 // where each bucket starts in points, and then where the last one ends
	points  []point
	buckets []uint32 // the bucket of each row
	found   []uint64 // a bit for each row, which sorts a query's result; all clear between queries
}

type point struct {
	x, y float64
	row  int32
}

// Build indexes a table whose layout has both axes. Queries are fastest with a radius of about one cell.
func (g *Grid) Build(t *Table, cell float64) {
	n := len(t.IDs)
	g.cell = cell
	g.starts = resize(g.starts, 1<<bits.Len(uint(n))+1)
	g.points = resize(g.points, n)
	g.buckets = resize(g.buckets, n)
	g.found = resize(g.found, n/64+1)
	clear(g.starts)
	for row := range n {
		x, y := t.Layout.Position(t.Row(row))
		g.buckets[row] = g.bucket(g.cellOf(x), g.cellOf(y))
		g.starts[g.buckets[row]]++
	}
	for i := 1; i < len(g.starts); i++ {
		g.starts[i] += g.starts[i-1]
	}
	for row, bucket := range g.buckets {
		x, y := t.Layout.Position(t.Row(row))
		g.starts[bucket]--
		g.points[g.starts[bucket]] = point{x, y, int32(row)}
	}
}

// Near appends the rows within radius of a point, in rising order.
func (g *Grid) Near(rows []int32, x, y, radius float64) []int32 {
	left, right := g.cellOf(x-radius), g.cellOf(x+radius)
	top, bottom := g.cellOf(y-radius), g.cellOf(y+radius)
	// With more cells to visit than there are buckets, it is cheaper to test every point.
	if float64(right-left+1)*float64(bottom-top+1) > float64(len(g.starts)) {
		g.mark(g.points, x, y, radius)
	} else {
		for cx := left; cx <= right; cx++ {
			for cy := top; cy <= bottom; cy++ {
				b := g.bucket(cx, cy)
				g.mark(g.points[g.starts[b]:g.starts[b+1]], x, y, radius)
			}
		}
	}
	for i, word := range g.found {
		for ; word != 0; word &= word - 1 {
			rows = append(rows, int32(i*64+bits.TrailingZeros64(word)))
		}
	}
	clear(g.found)
	return rows
}

// mark sets the bit in found of each of these points that is within the radius.
func (g *Grid) mark(points []point, x, y, radius float64) {
	found := g.found
	radiusSquared := radius * radius
	for _, p := range points {
		// A third of the points pass, in no order, so a branch would often be mispredicted.
		var near uint64
		if dx, dy := p.x-x, p.y-y; float64(dx*dx)+float64(dy*dy) <= radiusSquared {
			near = 1
		}
		found[uint32(p.row)/64] |= near << (uint32(p.row) % 64)
	}
}

func (g *Grid) cellOf(v float64) int64 {
	return int64(max(-MaxSteps, min(math.Floor(v/g.cell), MaxSteps)))
}

func (g *Grid) bucket(cx, cy int64) uint32 {
	hash := uint64(cx)*0x9e3779b97f4a7c15 + uint64(cy)*0xc2b2ae3d27d4eb4f
	// The buckets are a power of two, and starts has one more entry than that, so this is their mask.
	return uint32(hash>>32) & uint32(len(g.starts)-2)
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
