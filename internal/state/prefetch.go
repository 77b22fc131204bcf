package state

import "github.com/tactus-netcode/tactus/internal/prefetch"

// ListMemory adds a frame and its tables to a set. It does nothing for a nil frame.
func (f *Frame) ListMemory(set *prefetch.Set) {
	if f == nil {
		return
	}
	prefetch.Add(set, f)
	for i := range f.Tables {
		t := &f.Tables[i]
		prefetch.Add(set, t)
		prefetch.AddSlice(set, t.IDs)
		prefetch.AddSlice(set, t.nums)
		prefetch.AddSlice(set, t.changedIn)
		prefetch.AddSlice(set, t.steppedIn)
	}
}

// ListPool adds a frame's pool to a set, with the frames that it will hand out next.
func (f *Frame) ListPool(set *prefetch.Set) {
	p := f.pool
	prefetch.Add(set, p)
	prefetch.Add(set, p.empty)
	prefetch.AddSlice(set, p.free)
	prefetch.AddSlice(set, p.rows)
	for _, free := range prefetch.LastFew(p.free) {
		free.ListMemory(set)
	}
}

// ListMemory adds a record's numbers to a set.
func (r Record) ListMemory(set *prefetch.Set) { prefetch.AddSlice(set, r.Nums) }
