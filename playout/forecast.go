package playout

// A forecast says how long after its own time a tick will be covered by a snapshot.
type forecast struct {
	waits [64]float64
	n     int
}

func (f *forecast) observe(wait float64) {
	f.waits[f.n%len(f.waits)] = wait
	f.n++
}

func (f *forecast) shift(by float64) {
	for i := range f.waits {
		f.waits[i] += by
	}
}

func (f *forecast) allowance() float64 {
	worst := f.waits[0]
	for _, w := range f.waits[:min(f.n, len(f.waits))] {
		worst = max(worst, w)
	}
	return worst + 2
}
