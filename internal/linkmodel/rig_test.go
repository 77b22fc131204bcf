package linkmodel

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/linkspec"
)

const (
	ms   = time.Millisecond
	tick = time.Second / 30
	// origin is not zero, so that a test notices an instant taken for a duration.
	origin = clock.Instant(-7 * time.Hour)
)

// A rig drives a Conn from deadline to deadline, and keeps what it delivers.
type rig struct {
	*Conn
	now   clock.Instant
	got   []Delivery
	fates []Fate
	count uint32
}

func newRig(p linkspec.Link, seed uint64, mode Mode) *rig {
	r := &rig{Conn: New(p, seed, mode, origin), now: origin}
	r.Observe = func(f Fate) { r.fates = append(r.fates, f) }
	return r
}

func (r *rig) wait(d time.Duration) {
	r.now = r.now.Add(d)
	for at := r.Deadline(); at <= r.now; at = r.Deadline() {
		if got, ok := r.Next(at); ok {
			got.Bytes = slices.Clone(got.Bytes)
			r.got = append(r.got, got)
		}
	}
}

// numbered returns a payload that starts with a serial number.
func (r *rig) numbered(size int) []byte {
	b := make([]byte, size)
	binary.BigEndian.PutUint32(b, r.count)
	r.count++
	return b
}

func number(d Delivery) int { return int(binary.BigEndian.Uint32(d.Bytes)) }

// play sends n datagrams down in each tick.
func (r *rig) play(d time.Duration, n, size int) {
	for range d / tick {
		for range n {
			r.Down.SendDatagram(r.now, r.numbered(size))
		}
		r.wait(tick)
	}
}

// ages returns the delays of what was delivered, sorted.
func (r *rig) ages() []time.Duration {
	var ages []time.Duration
	for _, d := range r.got {
		ages = append(ages, d.At.Sub(d.Sent))
	}
	slices.Sort(ages)
	return ages
}

func (r *rig) medianAge() time.Duration { return r.ages()[len(r.got)/2] }

// runs returns the length of each run of packets that match.
func (r *rig) runs(match func(Fate) bool) (lengths []int) {
	for i, f := range r.fates {
		if !match(f) {
			continue
		}
		if i == 0 || !match(r.fates[i-1]) {
			lengths = append(lengths, 0)
		}
		lengths[len(lengths)-1]++
	}
	return lengths
}

func isLost(f Fate) bool { return f.Delay == linkspec.Lost }

func near(got, want, share float64) bool { return got >= want*(1-share) && got <= want*(1+share) }
