package replica

import (
	"math"
	"testing"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// packets splits fuzzed bytes into several envelopes, each after a byte that gives its length.
func packets(data []byte, each func([]byte)) {
	for len(data) > 0 {
		n := min(int(data[0]), len(data)-1)
		each(data[1 : 1+n])
		data = data[1+n:]
	}
}

func joined(envelopes ...[]byte) (data []byte) {
	for _, b := range envelopes {
		data = append(append(data, byte(len(b))), b...)
	}
	return data
}

func FuzzReplica(f *testing.F) {
	server := newServer(f)
	update := wire.ClientEnvelope{Epoch: rigEpoch, HasReceipt: true, HasPing: true, Ping: wire.Ping{PingID: 1}}
	for range 4 {
		now := server.Deadline()
		server.Receive(now, server.connection, update.Append(nil))
		server.Step(now)
		server.Flush(now)
	}
	rest := wire.ServerEnvelope{
		Epoch: rigEpoch, HasHeartbeat: true, Heartbeat: wire.Heartbeat{Anchor: anchorAt(9), HasAnchor: true, QuietSinceTick: 4},
		HasRepair: true, Repair: wire.Repair{Snapshots: []wire.Snapshot{{SnapshotID: 5, Events: []wire.Event{{Payload: noteOf(1)}}}}},
		HasFragment: true, Fragment: wire.Fragment{SnapshotID: 6, Count: 2, Data: []byte{1}},
		Messages: []wire.Message{{Payload: noteOf(1), MessageSequence: 1}},
	}
	f.Add(joined(append(server.sent.sent[1:], rest.Append(nil))...))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := newScript(t, nil)
		last := clock.NetworkTime(math.MinInt64)
		packets(data, func(b []byte) {
			s.Receive(s.at, s.conn, b)
			s.pass(30e6)
			if render, ok := s.RenderTime(); ok && render < last {
				t.Fatalf("render time went back from %d to %d", last, render)
			} else if ok {
				last = render
			}
		})
		if why := s.Ended(); why != nil && why.Code == protocol.CodeMalformed && why.Reason == "" {
			t.Fatal("closed with no reason")
		}
	})
}
