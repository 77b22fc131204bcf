package matching

// stepsPerSeat bounds the work of one search, which with parties of many sizes could otherwise grow exponentially.
const stepsPerSeat = 32

// A search looks for the rest of one ticket's match.
type search struct {
	rules *Rules
	rungs []rung
	gap   float64
	walk  walk
	steps int

	// near has the rungs that the walk has given so far, and that are within the gap of the anchor.
	near   []int32
	walked int
	anchor spread
	chosen []int32
	// parties has the sizes of those chosen that are more than one player.
	parties []int
	packer  packer
}

// A spread is the range of some tickets' ratings, and that of their delays.
type spread struct {
	low, high     float64
	least, latest float32
}

func spreadOf(r *rung) spread {
	return spread{low: r.rating, high: r.rating, least: r.delay, latest: r.delay}
}

// with does without min and max, whose care for NaN takes several times as long.
func (s spread) with(r *rung) spread {
	if r.rating < s.low {
		s.low = r.rating
	} else if r.rating > s.high {
		s.high = r.rating
	}
	if r.delay < s.least {
		s.least = r.delay
	} else if r.delay > s.latest {
		s.latest = r.delay
	}
	return s
}

func (s spread) width() float64 { return s.high - s.low + float64(s.latest-s.least) }

// around returns the rungs of a whole match that has the anchor and is within a gap, or nil. It lasts until the next call.
func (s *search) around(rules *Rules, l *ladder, anchor int32, gap float64) []int32 {
	if l.rungs[anchor].isAmongItsSize && rules.TeamSize%int(l.rungs[anchor].size) != 0 {
		return nil
	}
	s.rules = rules
	s.rungs = l.rungs
	s.gap = gap
	s.walk = l.walkFromRung(anchor)
	s.steps = stepsPerSeat * rules.Seats()
	s.near = s.near[:0]
	s.walked = 0
	s.anchor = spreadOf(&l.rungs[anchor])
	s.chosen = s.chosen[:0]
	s.parties = s.parties[:0]
	if s.choose(anchor) && s.fill(0, rules.Seats()-int(l.rungs[anchor].size), s.anchor) {
		return s.chosen
	}
	return nil
}

// candidate returns the rung that is so many places from the anchor, or none.
func (s *search) candidate(place int) int32 {
	for place >= len(s.near) {
		if s.walked == s.rules.reach() {
			return none
		}
		next := s.walk.next(s.gap)
		if next == none {
			return none
		}
		s.walked++
		if s.anchor.with(&s.rungs[next]).width() <= s.gap {
			s.near = append(s.near, next)
		}
	}
	return s.near[place]
}

// fill chooses tickets for the seats that are left, nearest first, from a place on.
func (s *search) fill(from, seats int, sofar spread) bool {
	if seats == 0 {
		return true
	}
	// Where the nearest party of a size has led nowhere, a farther one of that size is not tried.
	var triedSizes uint64
	for place := from; s.steps > 0; place++ {
		next := s.candidate(place)
		if next == none {
			return false
		}
		r := &s.rungs[next]
		size := uint64(1) << min(r.size, 63)
		if int(r.size) > seats || triedSizes&size != 0 {
			continue
		}
		wider := sofar.with(r)
		if wider.width() > s.gap {
			continue
		}
		triedSizes |= size
		s.steps--
		if !s.choose(next) {
			continue
		}
		if s.fill(place+1, seats-int(r.size), wider) {
			return true
		}
		s.unchoose()
	}
	return false
}

// choose adds a rung, unless the parties would then not fit the teams. Single players fit any seat.
func (s *search) choose(i int32) bool {
	s.chosen = append(s.chosen, i)
	size := int(s.rungs[i].size)
	if size == 1 {
		return true
	}
	s.parties = append(s.parties, size)
	if s.packer.pack(s.rules, s.parties) == nil {
		s.unchoose()
		return false
	}
	return true
}

func (s *search) unchoose() {
	last := s.chosen[len(s.chosen)-1]
	s.chosen = s.chosen[:len(s.chosen)-1]
	if s.rungs[last].size > 1 {
		s.parties = s.parties[:len(s.parties)-1]
	}
}
