package probe

import (
	"math"
	"slices"
)

// Window is how far back live readings look, in milliseconds.
const Window = 10_000

// Readings sum up a stretch of time.
type Readings struct {
	// Pings counts those that were answered. Without one, the round trips are unknown.
	Pings int `json:"pings"`
	// RTT is the median round trip, and LeastRTT the shortest.
	RTT      float64 `json:"rtt_median_ms"`
	LeastRTT float64 `json:"rtt_least_ms"`
	// Jitter is how much longer than the fastest packet the slowest twentieth took, in the worse direction.
	Jitter float64 `json:"jitter_ms"`
	// LossUp and LossDown are shares of packets.
	LossUp   float64 `json:"loss_up"`
	LossDown float64 `json:"loss_down"`
	// ServerLag is how long after their time the slowest twentieth of the ticks were sent, or the longest stall.
	ServerLag float64 `json:"server_lag_ms"`
	// TickInterval is the length of a tick.
	TickInterval float64 `json:"tick_interval_ms"`
	// Frame is the median frame time. A tenth of the time went on frames of SlowFrame or longer.
	Frame     float64 `json:"frame_ms"`
	SlowFrame float64 `json:"slow_frame_ms"`
	// Silence is how long nothing has come from the server.
	Silence float64 `json:"silence_ms"`
}

// Read sums up what happened between two times.
func (m *Meter) Read(since, now, tickInterval float64) Readings {
	ups, downs := m.settled(since)
	trips := column(ups, func(s sample) float64 { return s.trip })
	lags := column(downs, func(s sample) float64 { return s.lag })
	var frames []float64
	for _, f := range m.frames {
		if f.at >= since {
			frames = append(frames, f.length)
		}
	}
	slices.Sort(frames)
	r := Readings{
		Pings: len(trips), RTT: quantile(trips, 0.5), LeastRTT: quantile(trips, 0), Jitter: max(spread(ups), spread(downs)),
		LossUp: share(len(ups)-len(trips), len(ups)), LossDown: share(len(downs)-len(lags), len(downs)),
		ServerLag: quantile(lags, 0.95), TickInterval: tickInterval, Frame: quantile(frames, 0.5), SlowFrame: slowTenth(frames),
	}
	// A server that stops sends too few snapshots to move a quantile. Its silence shows for how long, as do any pings
	// that it held.
	for _, st := range m.stalls(since) {
		r.ServerLag = max(r.ServerLag, st.end-st.start)
	}
	for _, s := range ups {
		if stopped := s.lag - tickInterval; stopped > minStall {
			r.ServerLag = max(r.ServerLag, stopped)
		}
	}
	if m.heardAt != 0 {
		r.Silence = now - m.heardAt
	}
	return r
}

// column returns a value of each sample that arrived, sorted.
func column(list []sample, of func(sample) float64) (values []float64) {
	for _, s := range list {
		if s.arrived {
			values = append(values, of(s))
		}
	}
	slices.Sort(values)
	return values
}

func quantile(sorted []float64, q float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[int(math.Floor(q*float64(len(sorted))))]
}

func spread(list []sample) float64 {
	delays := column(list, func(s sample) float64 { return s.delay })
	return quantile(delays, 0.95) - quantile(delays, 0)
}

func share(n, of int) float64 { return float64(n) / float64(max(of, 1)) }

// slowTenth weighs frames by their length, since one long hitch among many quick frames is what a player notices.
func slowTenth(sorted []float64) float64 {
	var total, sum float64
	for _, length := range sorted {
		total += length
	}
	for _, length := range sorted {
		sum += length
		if sum >= 0.9*total {
			return length
		}
	}
	return 0
}
