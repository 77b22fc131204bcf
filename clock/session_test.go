package clock_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// A session runs one client against a punctual server over a link. Its times are the server's, in ms.
type session struct {
	link             link
	seed             uint64
	seconds          float64
	rate             int     // 30 by default
	fps              float64 // 60 by default
	skipped          float64 // the share of frames that the display misses
	skewPPM, timer   float64
	lead             clock.LeadOptions
	stallFrom, stall float64 // the client's thread stops, and reads its packets late
	sleepFrom, sleep float64 // the client's clock stops too, and its packets are lost
	// trace hears of every call that feeds the client.
	trace func(call string, args ...float64)
}

type frame struct {
	at, err, within, position float64
	link                      clock.EstimatorStats
	pacer                     clock.PacerStats
}

type input struct {
	sampling              clock.Sampling
	sampled, due, arrived float64
}

type outcome struct {
	frames   []frame
	inputs   []input
	interval float64
}

type packet struct {
	arrives float64
	anchor  clock.NetworkTime
	reports []int // indexes of inputs
	upTo    int   // a batch repeats all inputs before this index
	pings   []ping
}

type ping struct {
	sent     clock.Instant
	received float64
}

func ms[T ~int64](t T) float64 { return float64(t) / 1e6 }

func span(ms float64) time.Duration { return time.Duration(math.Round(ms * 1e6)) }

func post(queue []packet, p packet) []packet {
	if p.arrives == lost {
		return queue
	}
	i := len(queue)
	for i > 0 && queue[i-1].arrives > p.arrives {
		i--
	}
	return slices.Insert(queue, i, p)
}

func (s session) local(at float64) clock.Instant {
	at = 5000.3 + (at-max(0, min(at-s.sleepFrom, s.sleep)))*(1+s.skewPPM/1e6)
	if s.timer > 0 {
		at = math.Floor(at/s.timer) * s.timer
	}
	return clock.Instant(span(at))
}

func (s session) run() outcome {
	var (
		schedule       = clock.NewSchedule(cmp.Or(s.rate, 30))
		estimator      clock.Estimator
		pacer          = clock.NewPacer(schedule, 0, clock.PacerOptions{})
		lead           = clock.NewLead(s.lead)
		up, down       = s.link(s.seed)
		rising, coming []packet
		tick           = clock.Tick(1)
		misses         = rand.New(rand.NewPCG(s.seed, 3))
		received       int
		period         = 1000 / cmp.Or(s.fps, 60)
		out            = outcome{interval: ms(schedule.IntervalAt(1))}
	)
	trace := s.trace
	if trace == nil {
		trace = func(string, ...float64) {}
	}
	serve := func(at float64) {
		reply := packet{arrives: at + down(at), anchor: schedule.TimeOf(tick)}
		for ; len(rising) > 0 && rising[0].arrives <= at; rising = rising[1:] {
			for ; received < rising[0].upTo; received++ {
				out.inputs[received].arrived = rising[0].arrives
				reply.reports = append(reply.reports, received)
			}
			reply.pings = append(reply.pings, rising[0].pings...)
		}
		coming = post(coming, reply)
	}
	read := func(p packet) {
		if p.arrives > s.sleepFrom && p.arrives < s.sleepFrom+s.sleep {
			return
		}
		at := s.local(p.arrives + held(s.stallFrom, s.stallFrom+s.stall)(p.arrives))
		estimator.Anchor(p.anchor, at)
		trace("anchor", ms(p.anchor), ms(at))
		for _, ping := range p.pings {
			x := clock.Exchange{Sent: ping.sent, Arrived: at, Received: clock.NetworkTime(span(ping.received))}
			x.Held = p.anchor.Sub(x.Received).Truncate(time.Microsecond)
			estimator.Exchange(x)
			trace("exchange", ms(x.Sent), ms(at), ms(x.Received), ms(x.Held))
		}
		for _, i := range p.reports {
			in := out.inputs[i]
			earliness := span(math.Floor((in.due-in.arrived)*10) / 10)
			lead.Observe(at, in.sampling, earliness)
			trace("observe", ms(at), float64(i), ms(earliness))
		}
	}

	out.frames = make([]frame, 0, int(s.seconds*1000/period))
	for n := 0.0; n*period < s.seconds*1000; n++ {
		at := (n + math.Mod(0.37*float64(s.seed), 1)) * period
		for ; ms(schedule.TimeOf(tick)) <= at; tick++ {
			serve(ms(schedule.TimeOf(tick)))
		}
		stopped := at > s.stallFrom && at < s.stallFrom+s.stall || at > s.sleepFrom && at < s.sleepFrom+s.sleep
		if stopped || misses.Float64() < s.skipped {
			continue
		}
		for ; len(coming) > 0 && coming[0].arrives <= at; coming = coming[1:] {
			read(coming[0])
		}

		now, ticks := s.local(at), 0
		server, within, _ := estimator.Now(now)
		link := estimator.Stats()
		if link.Synchronised || len(out.frames) > 0 {
			steering := clock.Steering{Server: server, RTT: link.RTT, Jitter: link.Jitter}
			steering.Bias = lead.Bias(steering.Guess(pacer.Interval()))
			pacer.Steer(now, steering)
			var first clock.Tick
			first, ticks = pacer.Advance(now)
			for t := first; t < first.Add(int64(ticks)); t++ {
				out.inputs = append(out.inputs, input{pacer.Sampling(t), at, ms(schedule.TimeOf(t)), lost})
			}
			f := frame{at, ms(server) - at, ms(within), ms(pacer.Position()), link, pacer.Stats()}
			out.frames = append(out.frames, f)
			trace("frame", ms(now), ms(server), min(f.within, 1e6), f.position, float64(first), float64(ticks))
		}
		if pinging := now >= estimator.NextPing(); ticks > 0 || pinging && len(out.frames) == 0 {
			batch := packet{arrives: at + up(at), upTo: len(out.inputs)}
			if pinging {
				batch.pings = []ping{{now, batch.arrives}}
				estimator.Pinged(now)
				trace("pinged", ms(now), ms(estimator.NextPing()))
			}
			rising = post(rising, batch)
		}
	}
	out.inputs = out.inputs[:received]
	return out
}

// score returns the mean ms from sampling to step, and the share of late inputs, among those sampled after from.
func (o outcome) score(from float64) (delay, late float64) {
	var n, stepped float64
	for _, in := range o.inputs {
		if in.sampled < from {
			continue
		}
		n++
		overdue := max(0, in.arrived-in.due)
		if overdue > 0 {
			late++
		}
		if overdue < 250 {
			stepped++
			delay += in.due + math.Ceil(overdue/o.interval)*o.interval - in.sampled
		}
	}
	return delay / max(1, stepped), late / n
}

// cost is delay plus the default price of late inputs, after the first 5 s.
func (o outcome) cost() float64 {
	delay, late := o.score(5000)
	return delay + 1000*late
}

func (o outcome) between(from, to float64) []frame {
	find := func(at float64) int {
		i, _ := slices.BinarySearchFunc(o.frames, at, func(f frame, at float64) int { return cmp.Compare(f.at, at) })
		return i
	}
	return o.frames[find(from):find(to)]
}

func (o outcome) last() frame { return o.frames[len(o.frames)-1] }

// errorP99 is the 99th percentile of the estimator's error.
func errorP99(frames []frame) float64 {
	errs := make([]float64, len(frames))
	for i, f := range frames {
		errs[i] = math.Abs(f.err)
	}
	slices.Sort(errs)
	return errs[len(errs)*99/100]
}

// wobble returns the root mean square and the worst departure of the pacer's speed from true.
func wobble(frames []frame) (rms, worst float64) {
	for i, f := range frames[1:] {
		off := (f.position-frames[i].position)/(f.at-frames[i].at) - 1
		rms += off * off
		worst = max(worst, math.Abs(off))
	}
	return math.Sqrt(rms / float64(len(frames)-1)), worst
}

// bestFixedCost is the cost of the best whole-millisecond lead in hindsight.
func (s session) bestFixedCost() float64 {
	// One run, with every tick put later and later, finds the region. Real runs then search it.
	s.lead.Fixed = time.Millisecond
	o := s.run()
	best, near := lost, 0.0
	for lead := 1.0; lead < min(best+20, 1000); lead += 2 {
		if cost := o.cost(); cost < best {
			best, near = cost, lead
		}
		for i := range o.inputs {
			o.inputs[i].due += 2
		}
	}
	best = lost
	for lead := max(1, near-6); lead <= near+6; lead++ {
		s.lead.Fixed = span(lead)
		best = min(best, s.run().cost())
	}
	return best
}
