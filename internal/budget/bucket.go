package budget

import "github.com/tactus-netcode/tactus/clock"

// A Rate is how much may be spent in a second, and how much at once.
type Rate struct{ PerSecond, Burst float64 }

// A Bucket is a leaky bucket: it holds what has been spent against a rate and has not leaked away yet. The zero Bucket
// is empty. It is not safe for concurrent use.
type Bucket struct {
	level float64
	at    clock.Instant
}

// Spend reports whether n more fit, and counts them if so.
func (b *Bucket) Spend(r Rate, now clock.Instant, n int) bool {
	if b.Level(r.PerSecond, now)+float64(n) > r.Burst {
		return false
	}
	b.Add(n)
	return true
}

// Add counts n whether or not they fit. A negative n gives some back.
func (b *Bucket) Add(n int) { b.level += float64(n) }

// Level returns what is left in the bucket now.
func (b *Bucket) Level(perSecond float64, now clock.Instant) float64 {
	if now > b.at {
		b.level = max(0, b.level-perSecond*now.Sub(b.at).Seconds())
		b.at = now
	}
	return b.level
}
