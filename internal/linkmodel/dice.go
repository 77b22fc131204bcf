package linkmodel

import "time"

// dice is a source of randomness with no state: a draw depends on the seed and on what it is for, never on the
// draws before it. Two runs with one seed therefore meet the same network, whatever each of them sends.
type dice uint64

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

// pick returns the dice for the nth thing under d. The mixing is SplitMix64's.
func (d dice) pick(n int64) dice {
	d += dice(n+1) * 0x9e3779b97f4a7c15
	d = (d ^ d>>30) * 0xbf58476d1ce4e5b9
	d = (d ^ d>>27) * 0x94d049bb133111eb
	return d ^ d>>31
}

// roll returns the nth number under d, from 0 up to but excluding 1.
func (d dice) roll(n int64) float64 { return float64(d.pick(n)>>11) / (1 << 53) }

func scale(d time.Duration, by float64) time.Duration { return time.Duration(float64(d) * by) }
