package clock

import (
	"cmp"
	"slices"
	"time"
)

// All in ms.
const (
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
	fallShare = 0.3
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
type Lead struct {
	options LeadOptions

	measured    bool
	lead, frame float64
	base        float64
	blocks      [baseBlocks]float64
	block       int
	blockAt     Instant
	tail        tail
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
		l.measured, l.lead, l.frame, l.base, l.blockAt = true, max(had, trip+frame), frame, trip, at
		for i := range l.blocks {
			l.blocks[i] = trip
		}
	}
	if age := millis(at.Sub(l.blockAt)); age > blockLength {
		l.block, l.blockAt = (l.block+1)%baseBlocks, at
		l.base = min(trip, slices.Min(l.blocks[:]))
		l.blocks[l.block] = trip
		want := l.base + l.frame + l.tail.margin(l.frame, 100*millis(l.options.Price)) + leadSafety
		if want < l.lead {
			want = l.lead + fallShare*(want-l.lead)
		}
		l.lead = min(clamp(want, had-maxStride, had+maxStride), maxLead)
		l.tail.fade(0.996)
	}
	l.blocks[l.block] = min(l.blocks[l.block], trip)
	l.frame += clamp(frame-l.frame, -l.frame, l.frame) / 16
	l.tail.add(trip + frame - l.base - l.frame)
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
