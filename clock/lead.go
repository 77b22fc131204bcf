package clock

import (
	"cmp"
	"slices"
	"time"
)

// Times in ms. A threshold lies just off a round number, so that a rounded timer never lands on it.
const (
	// The lead is chosen again after each block of reports. The base is the fastest trip of the last few.
	blockLength = 199.95
	baseBlocks  = 5
	// A frame longer than stallFrame is a stall, and says nothing about the next one.
	stallFrame = 249.95
	// startBias covers the wait for a frame, which the guess leaves out, until there are measurements.
	startBias = 20
	// leadSafety covers the rounding of reports.
	leadSafety = 0.2
	maxLead    = 1000
	// maxStride keeps the lead so near the pacer that a change of lead is never a snap.
	maxStride = 200
	// A move of the base is large or small next to the margin plus baseNoise.
	baseNoise = 20
	// A report is old when it comes, and the pacer takes time to follow. So while a queue fills, by up to maxClimb
	// a block, the lead aims a round trip and climbBlocks ahead.
	maxClimb    = 15
	climbBlocks = 3
)

// Shares, per block.
const (
	// tailKept gives a steady link a memory of 100 s.
	tailKept = 0.998
	// A lead that is too short makes inputs late, so it rises at once. It falls by fallShare of the way.
	fallShare = 0.25
)

// An input is slow if it used over slowBeyond of the margin. Once calmAfter of those have failed to come, the trouble
// that the margin was for is over.
const (
	slowBeyond = 0.25
	calmAfter  = 20
)

// LeadOptions configures a [Lead]. The zero value works.
type LeadOptions struct {
	// Price is how much input delay the game would add to avoid 1% of late inputs. The default is 10 ms.
	Price time.Duration
	// Fixed, if above zero, is the lead to keep whatever the server reports.
	Fixed time.Duration
}

// A Lead chooses how far a client's [Pacer] runs ahead of the server, from how early its inputs really arrive. It
// takes the lead for which delay plus the price of late inputs is least.
//
// The lead has three parts: the base, which is the path's delay and is followed within a second; the wait for a
// frame; and a margin for jitter and loss, which takes many inputs to learn.
type Lead struct {
	options LeadOptions

	measured                  bool
	lead, base, frame, margin float64
	// rise is the base's last move, and climb what its last two had in common: a single step is no climb.
	rise, climb float64
	// slowShare is the share of inputs that the tail expects to be slow, and overdue how many it has expected since
	// the last one that was.
	slowShare, overdue float64

	blocks  [baseBlocks]float64 // the fastest trip in each
	block   int
	blockAt Instant
	tail    tail
}

// NewLead returns a controller that has measured nothing yet.
func NewLead(o LeadOptions) *Lead {
	o.Price = cmp.Or(max(o.Price, 0), 10*time.Millisecond)
	return &Lead{options: o}
}

// Observe takes in the server's report that an input first arrived earliness before its tick; negative is late.
// The report came at the given instant, and s is what [Pacer.Sampling] said of that input.
func (l *Lead) Observe(at Instant, s Sampling, earliness time.Duration) {
	trip, frame := millis(s.Ahead)-millis(earliness), millis(s.Frame)
	if frame <= 0 || frame > stallFrame {
		return
	}
	had := millis(s.Ahead) + frame/2
	if !l.measured {
		l.measured, l.lead, l.frame, l.blockAt = true, clamp(trip+frame, had, had+maxStride), frame, at
		l.rebase(trip)
		l.base = trip
	}
	if millis(at.Sub(l.blockAt)) > blockLength {
		l.nextBlock(at, trip)
		l.choose(had)
	}
	l.blocks[l.block] = min(l.blocks[l.block], trip)
	l.frame += min(frame-l.frame, l.frame) / 16
	excess := trip + frame - l.base - l.frame
	l.tail.add(excess)
	l.overdue += l.slowShare
	if excess > slowBeyond*l.margin {
		l.overdue = 0
	}
}

// Bias returns what to add to the pacer's guess, which is [Steering.Guess]. Once there are measurements the sum no
// longer depends on the guess.
func (l *Lead) Bias(guess time.Duration) time.Duration {
	switch {
	case l.options.Fixed > 0:
		return l.options.Fixed - guess
	case l.measured:
		return duration(l.lead) - guess
	}
	return duration(startBias)
}

func (l *Lead) rebase(trip float64) {
	for i := range l.blocks {
		l.blocks[i] = trip
	}
}

// nextBlock moves the base on, and opens a block with the given trip.
func (l *Lead) nextBlock(at Instant, trip float64) {
	// When even the fastest input of a block is past the margin, that is no jitter: the path has changed.
	if fastest := min(trip, l.blocks[l.block]); fastest > l.base+l.margin+leadSafety {
		l.rebase(fastest)
	}
	base := min(trip, slices.Min(l.blocks[:]))
	rise := base - l.base
	l.climb = clamp(min(l.rise, rise), 0, maxClimb)
	l.rise = rise
	// The more the path has changed, the less its past jitter says. A large change halves the memory.
	moved := rise / (l.margin + baseNoise)
	change := min(3*moved*moved, 1)
	if l.overdue > calmAfter {
		change = 1
	}
	l.tail.fade(tailKept / (1 + change))
	l.base = base
	l.block = (l.block + 1) % baseBlocks
	l.blockAt = at
	l.blocks[l.block] = trip
}

func (l *Lead) choose(had float64) {
	l.margin = l.tail.margin(l.frame, 100*millis(l.options.Price))
	l.slowShare = l.tail.beyond(slowBeyond * l.margin)
	foreseen := l.climb * (climbBlocks + 2*max(0, l.base)/blockLength)
	want := l.base + foreseen + l.frame + l.margin + leadSafety
	if want < l.lead {
		want = l.lead + fallShare*(want-l.lead)
	}
	l.lead = min(clamp(want, had-maxStride, had+maxStride), maxLead)
}
