package probe

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/tests/golden"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/netsim"
)

// A script drives a meter, and writes down each step for TypeScript to repeat.
type script struct {
	Meter
	lines *json.Encoder
	clock clock.EstimatorStats
}

func (s *script) write(step ...any) { _ = s.lines.Encode(step) }

func (s *script) receive(at float64, in wire.ServerEnvelope) {
	s.Received(at, &in, s.clock)
	s.write("received", at, in.Append(nil), s.clock.Synchronised, millis(s.clock.Offset))
}

func (s *script) diagnose(r Readings) {
	fields := map[string]any{}
	for _, field := range reflect.VisibleFields(reflect.TypeOf(r)) {
		fields[strings.ToLower(field.Name)] = reflect.ValueOf(r).FieldByIndex(field.Index).Interface()
	}
	s.write("diagnose", fields, Diagnose(r, "page"))
}

// tick sends a ping and has a snapshot answer it, with a fault now and then. It returns what is to arrive.
func (s *script) tick(n int, id clock.SnapshotID) (in wire.ServerEnvelope) {
	at := float64(1000 + 20*n)
	s.Frame(at, float64(16+n%23/22*60))
	s.write("frame", at, 16+n%23/22*60)
	out := wire.ClientEnvelope{HasPing: n%12 == 0, Ping: wire.Ping{PingID: uint32(n + 1)}}
	own := out.Append(nil)
	s.Updating(at, &out, s.clock)
	s.write("updating", at, own, s.clock.Synchronised, millis(s.clock.Offset), out.Append(nil))

	anchor := wire.Anchor{ServerTickID: clock.Tick(n + 1), ServerLagMs: uint32(n % 5)}
	anchor.NetworkTimeMs, anchor.NetworkTimeNs = wire.SplitTime(clock.NetworkTime(n*20e6 + 50e6))
	in.HasHeartbeat = id == 0
	if in.HasHeartbeat {
		in.Heartbeat = wire.Heartbeat{Anchor: anchor, HasAnchor: true}
	} else {
		in.HasStateSnapshot = true
		in.StateSnapshot = wire.Snapshot{SnapshotID: id, Anchor: anchor, HasAnchor: true}
	}
	if out.HasPing && n%11 != 3 {
		pong := wire.Pong{PingID: out.Ping.PingID, HeldUs: uint32(n % 7 * 1100)}
		if n == 12 {
			pong.HeldUs = 400_000
		}
		pong.ReceivedAtNetworkTimeMs, pong.ReceivedAtNetworkTimeNs = wire.SplitTime(clock.NetworkTime(n*20e6 + 40e6 + n%9*1234567))
		in.Pongs = []wire.Pong{pong}
	}
	return in
}

func TestVectors(t *testing.T) {
	var file bytes.Buffer
	s := script{lines: json.NewEncoder(&file)}
	var id clock.SnapshotID
	var overtaken wire.ServerEnvelope
	for n := range 130 {
		at := float64(1000+20*n) + 95.37 + float64(n%4)
		s.clock = clock.EstimatorStats{Synchronised: n > 2 && n != 90, Offset: -1000*ms + ms/8}
		if n == 100 {
			id = 0
			s.receive(at, wire.ServerEnvelope{HasWelcome: true})
		}
		if n >= 60 && n < 66 {
			s.receive(at, s.tick(n, 0))
			continue
		}
		id++
		switch in := s.tick(n, id); {
		case n%37 == 20 || n%37 == 21:
		case n%17 == 9:
			overtaken = in
		default:
			s.receive(at, in)
			if n%17 == 10 || n%17 == 11 {
				s.receive(at+1, overtaken)
			}
		}
	}
	for _, since := range []float64{0, 2500} {
		s.write("read", since, 3700, 20)
		s.diagnose(s.Read(since, 3700, 20))
	}
	trace, err := s.Trace()
	if err != nil {
		t.Fatal(err)
	}
	var csv strings.Builder
	_ = netsim.WriteTrace(&csv, trace)
	s.write("trace", csv.String())

	// A server that stops for 2 s catches up on eight ticks, and then reads the pings that it has room for.
	var waiting []wire.Pong
	for n := 130; n < 300; n++ {
		stopped := n >= 150 && n < 250
		if !stopped || n >= 242 {
			id++
		}
		in := s.tick(n, id)
		at := float64(1000+20*n) + 95.37
		if stopped {
			waiting = append(waiting, in.Pongs...)
			in.Pongs = nil
			if n < 242 {
				continue
			}
			in.StateSnapshot.Anchor.ServerLagMs = uint32(20 * (250 - n))
			at = 1000 + 20*250 + 95.37
		}
		if n == 250 {
			for _, pong := range waiting[:16] {
				pong.ReceivedAtNetworkTimeMs, pong.ReceivedAtNetworkTimeNs = wire.SplitTime(250*20e6 + 50e6)
				in.Pongs = append(in.Pongs, pong)
			}
		}
		s.receive(at, in)
	}
	for _, since := range []float64{3700, 5000, 6300} {
		s.write("read", since, 7100, 20)
		s.diagnose(s.Read(since, 7100, 20))
	}

	// Each threshold, from both sides.
	for _, nudge := range []float64{-0.5, 0} {
		for _, r := range []Readings{
			{RTT: 230.5, LeastRTT: longTrip + nudge},
			{RTT: 500, LeastRTT: longTrip + 200 + nudge, Jitter: 300, SlowFrame: 100},
			{Jitter: highJitter + 13 + nudge, SlowFrame: 30},
			{LossUp: 0.04 + nudge/1000},
			{ServerLag: 100 + nudge, TickInterval: 100},
			{ServerLag: leastLag + nudge, TickInterval: math.Pi},
			{SlowFrame: slowFrame + nudge},
			{Silence: longSilence + 500 + nudge, SlowFrame: 500},
			{RTT: 300, LeastRTT: 250, Jitter: 90, LossDown: 0.25, ServerLag: 156.25 - nudge},
		} {
			s.diagnose(r)
		}
	}
	golden.Check(t, "../../../testdata/probe.jsonl", file.Bytes())
}
