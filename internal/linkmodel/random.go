package linkmodel

import "time"

// A hashRand is a counter-based random generator, which has no state: a draw is a hash of the seed and of what the draw
// is for, and does not depend on the draws before it. Two runs with one seed therefore meet the same network, whatever
// each of them sends.
type hashRand uint64

// What a draw is for.
const (
	forWander = iota
	forStall
	forOutage
	forDirection
	forBurst
	forPacket
	forLoss
	forJitter
	forDuplicate
)

// derive returns the nth independent generator under this one. The mixing is SplitMix64's.
func (r hashRand) derive(n int64) hashRand {
	r += hashRand(n+1) * 0x9e3779b97f4a7c15
	r = (r ^ r>>30) * 0xbf58476d1ce4e5b9
	r = (r ^ r>>27) * 0x94d049bb133111eb
	return r ^ r>>31
}

// float returns this generator's nth number, from 0 up to but excluding 1.
func (r hashRand) float(n int64) float64 { return float64(r.derive(n)>>11) / (1 << 53) }

func scale(d time.Duration, by float64) time.Duration { return time.Duration(float64(d) * by) }
