package sim

import (
	"math"
	"time"

	"github.com/tactus-netcode/tactus/internal/handle"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/netsim"
)

// maxColumns bounds a history, and so the page: a longer run makes wider columns.
const maxColumns = 900

// A columnStats sums up the values that fell in one column.
type columnStats struct{ count, sum, low, high float64 }

func (s *columnStats) add(v float64) {
	if s.count == 0 {
		s.low = v
		s.high = v
	}
	s.count++
	s.sum += v
	s.low = min(s.low, v)
	s.high = max(s.high, v)
}

// The things that a history follows.
const (
	upDelay = iota
	downDelay
	lostPackets
	pacerOffset
	clockOffset
	renderOffset
	drawnSpeed
	badFrames
	lateInputs
	seriesCount
)

// A history is a run cut into columns of equal time.
type history struct {
	width  time.Duration
	series [seriesCount][]columnStats
}

func (h *history) column(at time.Duration) int { return min(int(at/h.width), len(h.series[0])-1) }

func (h *history) add(series int, at time.Duration, v float64) { h.series[series][h.column(at)].add(v) }

// record returns a history that fills as the world runs.
func record(w *netsim.World, c *netsim.Client, o Options) *history {
	// A column holds at least two ticks and two frames, or a line would have gaps that the run did not.
	columns := max(1, min(maxColumns, int(o.Duration.Seconds()*min(float64(o.Rate), o.Client.FPS)/2)))
	h := &history{width: o.Duration / time.Duration(columns)}
	for i := range h.series {
		h.series[i] = make([]columnStats, columns)
	}
	c.Link.Watch(func(t netsim.Transit) {
		switch {
		case t.Delay == netsim.Lost:
			h.add(lostPackets, t.Sent, 1)
		case t.Up:
			h.add(upDelay, t.Sent, millis(t.Delay))
		default:
			h.add(downDelay, t.Sent, millis(t.Delay))
		}
	})
	c.OnFrame(func(r *tactus.Replica) { h.recordTimelines(r, w.Elapsed()) })
	c.OnFrame(h.drawnSpeedRecorder(w))
	c.OnFrame(h.faultRecorder(w, c, o))
	return h
}

func (h *history) recordTimelines(r *tactus.Replica, now time.Duration) {
	if render, ok := r.RenderTime(); ok {
		h.add(renderOffset, now, millis(render)-millis(now))
	}
	if s := r.Stats(); s.Pacer.Synchronised {
		tick, _ := r.TimeOf(s.Pacer.Tick)
		h.add(clockOffset, now, millis(s.ServerTime)-millis(now))
		h.add(pacerOffset, now, millis(tick)+s.Pacer.Alpha*1000/float64(s.Pacer.Rate)-millis(now))
	}
}

func (h *history) drawnSpeedRecorder(w *netsim.World) func(*tactus.Replica) {
	var lastX float64
	var lastAt time.Duration
	return func(r *tactus.Replica) {
		if _, live := handle.Cast[replica.Replica](r).NewestTime(); !live {
			lastAt = 0
			return
		}
		for _, drone := range drones.View(r) {
			if now := w.Elapsed(); lastAt != 0 {
				h.add(drawnSpeed, now, (drone.X-lastX)/(now-lastAt).Seconds()/speed)
			}
			lastX = drone.X
			lastAt = w.Elapsed()
		}
	}
}

// faultRecorder returns a callback that counts bad frames and late inputs. It reads them from the report, in each
// column's last frame, so that the plot adds up to the summary.
func (h *history) faultRecorder(w *netsim.World, c *netsim.Client, o Options) func(*tactus.Replica) {
	frame := time.Duration(float64(time.Second) / o.Client.FPS)
	var bad, late float64
	return func(*tactus.Replica) {
		now := w.Elapsed()
		if h.column(now+frame) == h.column(now) && now+frame < o.Duration {
			return
		}
		r := c.Report()
		h.count(badFrames, now, &bad, r.BadFrames*float64(r.Frames))
		h.count(lateInputs, now, &late, r.LateInputs*float64(r.Inputs))
	}
}

// count adds to a series what a running total has grown by since it was last seen.
func (h *history) count(series int, at time.Duration, seen *float64, total float64) {
	total = math.Round(total)
	if total > *seen {
		h.add(series, at, total-*seen)
		*seen = total
	}
}
