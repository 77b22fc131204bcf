package netsim

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/linkmodel"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/replica"
)

const (
	// warmUp is how long after a client is added its report starts.
	warmUp = 5 * time.Second
	// maxUnsettled is how many inputs may wait for their tick. Past it the oldest counts as late.
	maxUnsettled = 4096
)

// A meter measures one client. It keeps sums only, so its memory does not grow with the run.
type meter struct {
	from  clock.Instant
	sums  sums
	last  lastFrame
	keys  keyMeter
	kinds []kindBytes // in the order of the game's kinds
	// session tells one of the client's sessions from the next, since each has its own estimator.
	session *clock.Estimator
	truth   *zoneRunner // that session's zone

	sampledAt [maxUnsettled]clock.Instant // by sequence, wrapping round; zero if it does not count
	unsettled order.Queue[clock.Tick]     // of the inputs that count, until the server gets there

	upDelay time.Duration // of the newest packet that went up
	hasUp   bool
}

// lastFrame has the readings of the frame before, which the next is compared with.
type lastFrame struct {
	at            clock.Instant // zero if the session has had none
	render        clock.NetworkTime
	resets, snaps uint64
}

// kindBytes has the replica's reading for a kind in the frame before, and how much that has risen during the report.
type kindBytes struct{ last, sum uint64 }

type sums struct {
	frames, bad, backward, held      int
	viewDelay, inputDelay            float64
	inputs, ran, punctual            int
	packets, lost                    int
	errors, trips                    histogram
	resets, snaps, corrections       uint64
	correctionSum, largestCorrection float64
	// These count an entity once in each frame. deferredAge adds up the ages of those that are counted in aged.
	deferred, aged int
	deferredAge    float64
}

// ServerTime returns the true network time of the client's zone. It is not ok until the client has been in one.
func (c *Client) ServerTime() (t clock.NetworkTime, ok bool) {
	if c.meter.truth == nil {
		return 0, false
	}
	return clock.NetworkTime(c.w.now.Sub(c.meter.truth.core.Start())), true
}

func (m *meter) watch(c *Client) {
	m.session = nil
	m.restartBytes()
	c.core.AddTap(replica.Tap{
		InputSet:  func() { m.keys.inputSet(c.drawing) },
		Sampled:   func(sequence clock.InputSequence, tick clock.Tick) { m.sampled(c, sequence, tick) },
		Corrected: func(size float64) { m.corrected(c.w.now, size) },
	})
}

func (m *meter) corrected(now clock.Instant, size float64) {
	if now >= m.from {
		m.sums.corrections++
		m.sums.correctionSum += size
		m.sums.largestCorrection = max(m.sums.largestCorrection, size)
	}
}

func (m *meter) sampled(c *Client, sequence clock.InputSequence, tick clock.Tick) {
	m.followSession(c)
	m.sampledAt[sequence%maxUnsettled] = 0
	if c.w.now < m.from {
		return
	}
	m.sampledAt[sequence%maxUnsettled] = c.w.now
	m.unsettled.Push(tick)
	m.settle()
	m.keys.sampled(c.w.now, m.last.at, sequence, tick)
}

// followSession notices that the client has begun another session.
func (m *meter) followSession(c *Client) {
	if session := c.core.Estimator(); session != m.session {
		m.session = session
		m.last.at = 0
		m.last.resets = 0
		m.last.snaps = 0
		m.restartBytes()
		m.truth = c.conn.zone
		m.sums.inputs += m.unsettled.Len()
		m.forgetInputs()
		m.keys.skipTo(c.w.now)
	}
}

func (m *meter) forgetInputs() {
	clear(m.sampledAt[:])
	m.unsettled = order.Queue[clock.Tick]{}
}

// settle counts inputs by their tick and not by their arrival, so that those which never arrive count too.
func (m *meter) settle() {
	for m.unsettled.Len() > 0 && (m.truth == nil || m.unsettled.Items()[0] <= m.truth.core.Tick() || m.unsettled.Len() > maxUnsettled) {
		m.unsettled.Pop()
		m.sums.inputs++
	}
}

// input notes that the server has run an input of one tick in another or the same, or has given it up.
func (m *meter) input(now clock.Instant, sequence clock.InputSequence, ran bool, due, current clock.Tick) {
	sampled := m.sampledAt[sequence%maxUnsettled]
	if sampled == 0 || !ran {
		return
	}
	m.sums.ran++
	m.sums.inputDelay += float64(now.Sub(sampled))
	m.keys.ran(sequence, current)
	if due >= current {
		m.sums.punctual++
	}
}

// packet makes a round trip of each packet that comes down and the newest that went up.
func (m *meter) packet(f linkmodel.Fate) {
	if f.Direction == linkmodel.Up && f.Delay != Lost {
		m.upDelay = f.Delay
		m.hasUp = true
	}
	if f.Sent < m.from {
		return
	}
	m.sums.packets++
	if f.Delay == Lost {
		m.sums.lost++
	} else if f.Direction == linkmodel.Down && m.hasUp {
		m.sums.trips.add(m.upDelay + f.Delay)
	}
}

func (m *meter) frame(c *Client) {
	m.followSession(c)
	m.countBytes(c)
	now := c.w.now
	render, drawn := c.core.RenderTime()
	truth, known := c.ServerTime()
	if !drawn || !known {
		return
	}
	s := c.core.Stats()
	if c.core.Controlled() == 0 {
		m.keys.skipTo(now)
	}
	m.keys.predicted(now, c.core.Predicted())
	m.keys.drawn(now, newestTickShown(c.core, render, s.Quiet))
	if now >= m.from && m.last.at != 0 {
		m.sums.frames++
		m.sums.viewDelay += float64(truth.Sub(render))
		m.sums.addSpeed(render.Sub(m.last.render), now.Sub(m.last.at))
		estimate, within, _ := m.session.Now(c.local())
		m.sums.addClockError(estimate.Sub(truth).Abs(), within)
		m.sums.resets += s.View.Resets - m.last.resets
		m.sums.snaps += s.Pacer.Snaps - m.last.snaps
		m.sums.addDeferred(s.Deferred, s.DeferredAge)
	}
	m.last = lastFrame{at: now, render: render, resets: s.View.Resets, snaps: s.Pacer.Snaps}
}

// restartBytes is for a new replica or session, whose readings start from zero.
func (m *meter) restartBytes() {
	for i := range m.kinds {
		m.kinds[i].last = 0
	}
}

func (m *meter) countBytes(c *Client) {
	for i, kind := range c.game.Kinds() {
		received := c.core.KindBytes(kind)
		if c.w.now >= m.from {
			m.kinds[i].sum += received - m.kinds[i].last
		}
		m.kinds[i].last = received
	}
}

func (s *sums) addDeferred(count int, age time.Duration) {
	s.deferred += count
	// Entities that have yet to arrive for the first time have no age, and must not lower the mean.
	if age > 0 {
		s.aged += count
		s.deferredAge += float64(count) * float64(age)
	}
}

// addSpeed counts a frame in which the render time moved by so much.
func (s *sums) addSpeed(moved, elapsed time.Duration) {
	if speed := float64(moved) / float64(elapsed); speed < 0.85 || speed > 1.15 {
		s.bad++
	}
	if moved < 0 {
		s.backward++
	}
}

func (s *sums) addClockError(e, bound time.Duration) {
	if e <= bound {
		s.held++
	}
	s.errors.add(e)
}
