package capture

import (
	"bufio"
	"container/heap"
	"os"
)

// sources is a heap, with the earliest line on top.
type sources []*source

func (h sources) Len() int      { return len(h) }
func (h sources) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h sources) Less(i, j int) bool {
	a, b := h[i], h[j]
	return a.line.Timestamp < b.line.Timestamp || a.line.Timestamp == b.line.Timestamp && a.index < b.index
}
func (h *sources) Push(s any) { *h = append(*h, s.(*source)) }
func (h *sources) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// Merge calls visit with each line and its file's index, by time, and holds only one line of each file in memory.
// Within a file the order is kept, even where its clock stepped back. warn is told of a last line that was cut short.
func Merge(files []string, warn func(string), visit func(file int, l Line) error) error {
	var open sources
	for i, name := range files {
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		s := &source{index: i, name: name, scanner: bufio.NewScanner(f)}
		s.scanner.Buffer(nil, maxLineBytes)
		more, err := s.advance(warn)
		if err != nil {
			return err
		}
		if more {
			heap.Push(&open, s)
		}
	}
	for len(open) > 0 {
		s := open[0]
		if err := visit(s.index, s.line); err != nil {
			return err
		}
		more, err := s.advance(warn)
		if err != nil {
			return err
		}
		if more {
			heap.Fix(&open, 0)
		} else {
			heap.Pop(&open)
		}
	}
	return nil
}
