package clock

import (
	"cmp"
	"slices"
	"time"
)

// Times in ms. A threshold lies just off a round number, so that a rounded timer never lands on it.
const (
	// Reports are grouped into blocks of blockLength, and the lead is chosen again after each. The base is the least
	// transit in the last baseBlocks blocks.
	blockLength = 199.95
	baseBlocks  = 5
	// A frame longer than stallFrame is a stall, and says nothing about the next one.
	stallFrame = 249.95
	// startBias is used until the first report. It covers the wait for a frame, which [Steering.Guess] leaves out.
	startBias = 20
	// leadSafety covers the rounding of reports.
	leadSafety = 0.2
	maxLead    = 1000
	// maxLeadChange bounds how far the lead may be from the one in use, so that the pacer slews to it and never snaps.
	maxLeadChange = 200
	// baseNoise is added to the margin to give the scale against which a change of the base counts as large.
	baseNoise = 20
	// A report is old when it comes, and the pacer takes time to follow. So while the base keeps rising, as when a
	// queue fills, its trend is extrapolated a round trip plus lookaheadBlocks ahead. maxTrend bounds that trend, per
	// block.
	maxTrend        = 15
	lookaheadBlocks = 3
)

// Factors that are applied once a block.
const (
	// histogramDecay gives the histogram a memory of 100 s on a steady link.
	histogramDecay = 0.998
	// A lead that is too short makes inputs late, so it rises at once. It falls by fallShare of the way.
	fallShare = 0.25
)

// An input is slow if it used over slowBeyond of the margin. When the histogram has predicted calmAfter slow inputs
// and none has come, the link has calmed down, and the histogram is forgotten faster.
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
// Each report gives an input's transit: how far ahead of its tick it was sampled, less how early it arrived. The lead
// is the sum of three parts. The base is the path's delay: a windowed minimum of the transits, which follows a change
// within a second. The second part is the mean frame length, since a due tick waits for the next frame. The margin is
// for jitter and loss. It comes from a decaying histogram of how far transits exceeded the base, as in an adaptive
// jitter buffer, and takes many inputs to learn.
type Lead struct {
	options LeadOptions

	measured bool // there has been a report
	// The lead and its three parts, in ms.
	lead, base, frameLength, margin float64
	// baseRise is the base's change in the last block. baseTrend is the lesser of the last two, so that a single
	// step is no trend.
	baseRise, baseTrend float64
	// slowShare is the share of inputs that the histogram predicts to be slow. slowExpected is how many it has
	// predicted since the last one that was.
	slowShare, slowExpected float64

	blockMinima [baseBlocks]float64 // the least transit in each recent block, as a ring
	block       int
	blockStart  Instant
	excess      delayHistogram
}

// NewLead returns a controller that has measured nothing yet.
func NewLead(o LeadOptions) *Lead {
	o.Price = cmp.Or(max(o.Price, 0), 10*time.Millisecond)
	return &Lead{options: o}
}

// Observe takes in the server's report that an input first arrived earliness before its tick; negative is late.
// The report came at the given instant, and s is what [Pacer.Sampling] said of that input.
func (l *Lead) Observe(at Instant, s Sampling, earliness time.Duration) {
	transit := millis(s.Ahead) - millis(earliness)
	frame := millis(s.Frame)
	if frame <= 0 || frame > stallFrame {
		return
	}
	// On average a tick is sampled half a frame after it comes due, so this is the lead that the pacer really had.
	usedLead := millis(s.Ahead) + frame/2
	if !l.measured {
		l.measured = true
		l.lead = clamp(transit+frame, usedLead, usedLead+maxLeadChange)
		l.frameLength = frame
		l.blockStart = at
		l.resetBase(transit)
		l.base = transit
	}
	if millis(at.Sub(l.blockStart)) > blockLength {
		l.nextBlock(at, transit)
		l.choose(usedLead)
	}
	l.blockMinima[l.block] = min(l.blockMinima[l.block], transit)
	// A moving average, in which one long frame counts as at most twice the mean.
	l.frameLength += min(frame-l.frameLength, l.frameLength) / 16
	excess := transit + frame - l.base - l.frameLength
	l.excess.add(excess)
	l.slowExpected += l.slowShare
	if excess > slowBeyond*l.margin {
		l.slowExpected = 0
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

func (l *Lead) resetBase(transit float64) {
	for i := range l.blockMinima {
		l.blockMinima[i] = transit
	}
}

// nextBlock updates the base and its trend, decays the histogram, and starts a block with the given transit.
func (l *Lead) nextBlock(at Instant, transit float64) {
	// When even the fastest input of a block is past the margin, that is no jitter: the path has changed.
	if fastest := min(transit, l.blockMinima[l.block]); fastest > l.base+l.margin+leadSafety {
		l.resetBase(fastest)
	}
	base := min(transit, slices.Min(l.blockMinima[:]))
	rise := base - l.base
	l.baseTrend = clamp(min(l.baseRise, rise), 0, maxTrend)
	l.baseRise = rise
	// The more the path has changed, the less its past jitter says. A large change halves the memory.
	moved := rise / (l.margin + baseNoise)
	change := min(3*moved*moved, 1)
	if l.slowExpected > calmAfter {
		change = 1
	}
	l.excess.decay(histogramDecay / (1 + change))
	l.base = base
	l.block = (l.block + 1) % baseBlocks
	l.blockStart = at
	l.blockMinima[l.block] = transit
}

// choose picks the margin, and moves the lead towards the sum of its parts.
func (l *Lead) choose(usedLead float64) {
	l.margin = l.excess.bestMargin(l.frameLength, 100*millis(l.options.Price))
	l.slowShare = l.excess.shareAbove(slowBeyond * l.margin)
	expectedRise := l.baseTrend * (lookaheadBlocks + 2*max(0, l.base)/blockLength)
	want := l.base + expectedRise + l.frameLength + l.margin + leadSafety
	if want < l.lead {
		want = l.lead + fallShare*(want-l.lead)
	}
	l.lead = min(clamp(want, usedLead-maxLeadChange, usedLead+maxLeadChange), maxLead)
}
