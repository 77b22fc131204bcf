package snapshot

import "github.com/tactus-netcode/tactus/internal/prefetch"

// ListMemory adds what a stream uses in each tick to a set.
func (s *Stream) ListMemory(set *prefetch.Set) {
	s.log.ledger.ListMemory(set)
	s.window.ListMemory(set)
	prefetch.AddSlice(set, prefetch.LastFew(s.shown.ticks.Items()))
	s.baselines.listMemory(set)
}

func (b *baselines) listMemory(set *prefetch.Set) {
	b.inFlight.ListMemory(set)
	prefetch.AddSlice(set, b.spare)
	for _, sent := range prefetch.LastFew(b.spare) {
		sent.listMemory(set)
	}
	for _, sent := range prefetch.LastFew(b.inFlight.Items()) {
		sent.listMemory(set)
	}
	if b.base != nil {
		b.base.listMemory(set)
		b.base.before.listMemory(set)
	}
}

func (s *sentState) listMemory(set *prefetch.Set) {
	if s == nil {
		return
	}
	prefetch.Add(set, s)
	prefetch.AddSlice(set, s.rows)
	for _, rows := range s.rows {
		prefetch.AddSlice(set, rows)
	}
	s.owned.ListMemory(set)
}
