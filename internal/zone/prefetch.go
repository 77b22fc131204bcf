package zone

import "github.com/tactus-netcode/tactus/internal/prefetch"

// relistTicks is how often a zone lists its memory anew. That takes about as long as a tick whose memory is at hand.
const relistTicks = 32

// Prefetch starts to load what a tick uses. A driver that has slept calls it when one is due, just before it passes in the packets.
func (z *Zone) Prefetch() { z.memory.Load() }

// relistMemory is called once each tick has been sent. What it misses costs only time, so it keeps to what a profile of small rooms shows.
func (z *Zone) relistMemory() {
	if z.env.stats.Ticks%relistTicks != 0 {
		return
	}
	z.memory.Clear()
	prefetch.Add(&z.memory, z)
	prefetch.AddSlice(&z.memory, z.roster.players)
	for _, p := range z.roster.players {
		p.listMemory(&z.memory)
		z.memory.EndPart()
	}
}

func (p *Player) listMemory(set *prefetch.Set) {
	prefetch.Add(set, p)
	prefetch.AddSlice(set, p.owned.sorted)
	if p.body != nil {
		prefetch.Add(set, p.body)
		prefetch.Add(set, (*byte)(p.body.value))
	}
	p.session.listMemory(set)
}

func (s *session) listMemory(set *prefetch.Set) {
	prefetch.Add(set, s)
	prefetch.Add(set, s.socket)
	prefetch.Add(set, s.messages)
	prefetch.Add(set, s.share)
	s.inputs.listMemory(set)
	s.interest.listMemory(set)
	s.stream.ListMemory(set)
}

func (b *inputBuffer) listMemory(set *prefetch.Set) {
	b.queue.ListMemory(set)
	prefetch.AddSlice(set, b.earliness)
	prefetch.AddSlice(set, b.slots)
	for _, slot := range b.slots {
		if slot == nil {
			continue
		}
		prefetch.Add(set, slot)
		prefetch.Add(set, (*byte)(slot.value))
		slot.decoding.ListMemory(set)
		slot.last.ListMemory(set)
		slot.spare.ListMemory(set)
	}
}

func (in *interest) listMemory(set *prefetch.Set) {
	in.owned.ListPool(set)
	prefetch.AddSlice(set, in.kinds)
	if !in.partial {
		return
	}
	prefetch.AddSlice(set, in.rows)
	for kind := range in.kinds {
		prefetch.AddSlice(set, in.kinds[kind].ids)
		prefetch.AddSlice(set, in.rows[kind])
	}
}
