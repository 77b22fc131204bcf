package order

import "github.com/tactus-netcode/tactus/internal/prefetch"

// ListMemory adds the start of the queue's memory to a set, which is all of a short one's.
func (q *Queue[T]) ListMemory(set *prefetch.Set) { prefetch.AddSlice(set, q.items) }

// ListMemory adds the entries that are kept to a set.
func (l *Ledger[T]) ListMemory(set *prefetch.Set) { l.kept.ListMemory(set) }

// ListMemory adds the unacknowledged snapshots to a set.
func (w *Window) ListMemory(set *prefetch.Set) { w.unacknowledged.ListMemory(set) }

// ListMemory adds the inputs that wait to a set.
func (w *Inputs[T]) ListMemory(set *prefetch.Set) { w.queue.ListMemory(set) }
