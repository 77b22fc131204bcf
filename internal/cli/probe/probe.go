package probe

import (
	"math"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/stats"
)

// A Probe is a meter on a replica. Use it only where the replica may be used.
type Probe struct {
	Meter
	replica      *replica.Replica
	began, drawn float64
	// The counters of the last live report, and its time.
	last   stats.Client
	lastAt float64
}

// Attach starts to measure a replica.
func Attach(to *tactus.Replica) *Probe {
	r := handle.Cast[replica.Replica](to)
	p := &Probe{replica: r, began: millis(r.Now()), lastAt: millis(r.Now())}
	r.AddTap(replica.Tap{
		Updating: func(out *wire.ClientEnvelope) { p.Updating(millis(r.Now()), out, r.Estimator().Stats()) },
		Received: func(in *wire.ServerEnvelope) { p.Received(millis(r.Now()), in, r.Estimator().Stats()) },
	})
	return p
}

// OnFrame is to be called in each frame.
func (p *Probe) OnFrame(*tactus.Replica) {
	now := millis(p.replica.Now())
	if p.drawn != 0 {
		p.Frame(now, now-p.drawn)
	}
	p.drawn = now
}

// A Report is what the probe shows. Its counters are totals.
type Report struct {
	// Final says that it covers the whole run, and not the last [Window].
	Final     bool    `json:"final"`
	Elapsed   float64 `json:"elapsed_ms"`
	Zone      string  `json:"zone"`
	Transport string  `json:"transport"`
	Quiet     bool    `json:"quiet"`
	Readings
	ServerTime  float64   `json:"server_time_ms"`
	ClockBound  float64   `json:"clock_bound_ms"`
	ViewDelay   float64   `json:"view_delay_ms"`
	Lead        float64   `json:"lead_ms"`
	BytesIn     float64   `json:"bytes_in_per_s"`
	BytesOut    float64   `json:"bytes_out_per_s"`
	Repairs     uint64    `json:"repairs"`
	FullSyncs   uint64    `json:"full_syncs"`
	LateInputs  uint64    `json:"late_inputs"`
	Corrections uint64    `json:"corrections"`
	Waits       uint64    `json:"waits"`
	Resets      uint64    `json:"resets"`
	Snaps       uint64    `json:"snaps"`
	Reconnects  uint64    `json:"reconnects"`
	Findings    []Finding `json:"findings"`
}

// Live reports on the last [Window], with the rates since the report before.
func (p *Probe) Live() Report {
	now := millis(p.replica.Now())
	report := p.report(now-Window, p.last, p.lastAt)
	p.last = p.replica.Stats()
	p.lastAt = now
	return report
}

// Final reports on the whole run.
func (p *Probe) Final() Report {
	report := p.report(math.Inf(-1), stats.Client{}, p.began)
	report.Final = true
	return report
}

func (p *Probe) report(since float64, before stats.Client, beforeAt float64) Report {
	s := p.replica.Stats()
	now := millis(p.replica.Now())
	readings := p.Read(since, now, millis(s.TickInterval))
	seconds := max(now-beforeAt, 1) / 1000
	r := Report{
		Elapsed: now - p.began, Zone: p.replica.Zone(), Transport: s.Transport, Quiet: s.Quiet, Readings: readings,
		ServerTime: millis(s.ServerTime), ViewDelay: millis(s.ViewDelay), Lead: millis(s.Pacer.Lead),
		BytesIn: float64(s.BytesIn-before.BytesIn) / seconds, BytesOut: float64(s.BytesOut-before.BytesOut) / seconds,
		Repairs: s.Repairs, FullSyncs: s.FullSyncs, LateInputs: s.LateInputs, Corrections: s.Corrections, Waits: s.View.Waits,
		Resets: s.View.Resets, Snaps: s.Pacer.Snaps, Reconnects: s.Reconnects, Findings: Diagnose(readings, "probe"),
	}
	if s.Clock.Synchronised {
		r.ClockBound = millis(s.Clock.Bound)
	}
	return r
}
