package wire

import (
	"errors"
	"fmt"
	"slices"
	"testing"
)

func busyEnvelope() *ServerEnvelope {
	return &ServerEnvelope{
		Epoch: 7, HasStateSnapshot: true,
		StateSnapshot: Snapshot{
			SnapshotID: 900, BaselineAge: 3, Entities: make([]byte, 400), Owned: make([]byte, 24),
			HasAnchor: true, Anchor: Anchor{ServerTickID: 5000, NetworkTimeMs: 166_666, NetworkTimeNs: 666_666},
			HasInputs: true, Inputs: InputReport{AcknowledgedSequence: 880, Earliness: []int32{120, -4}},
			Events: []Event{{Type: 1, Payload: make([]byte, 9), Revision: 40}}, Entered: []uint64{4, 400},
		},
		Pongs:     []Pong{{PingID: 3, HeldUs: 1200}},
		HasRepair: true, Repair: Repair{Snapshots: []Snapshot{{SnapshotID: 897, Events: []Event{{Revision: 39}}}}},
	}
}

func TestSteadyCodingAllocatesNothing(t *testing.T) {
	sent, received := busyEnvelope(), &ServerEnvelope{}
	var b []byte
	allocations := testing.AllocsPerRun(20, func() {
		b = sent.Append(b[:0])
		must(t, received.Unmarshal(b))
		for range Packets(FromServer, b) {
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations a round", allocations)
	}
}

func TestAppendingToAFieldLeavesThePacketAlone(t *testing.T) {
	var m Message
	must(t, m.Unmarshal((&Message{Payload: []byte{1}, Error: "no"}).Append(nil)))
	if cap(m.Payload) != 1 {
		t.Errorf("the payload reaches %d bytes into the packet", cap(m.Payload))
	}
}

func TestInvalidTextIsSentMended(t *testing.T) {
	var m Goodbye
	must(t, m.Unmarshal((&Goodbye{Reason: "caf\xe9 closed"}).Append(nil)))
	if m.Reason != "caf\uFFFD closed" {
		t.Errorf("reason is %q", m.Reason)
	}
}

func TestListsMayReachTheirBound(t *testing.T) {
	m := ClientEnvelope{Messages: make([]Message, MaxClientEnvelopeMessages)}
	must(t, m.Unmarshal(m.Append(nil)))
	m.Messages = append(m.Messages, Message{})
	if err := m.Unmarshal(m.Append(nil)); !errors.Is(err, ErrMalformed) {
		t.Errorf("one past the bound: %v", err)
	}
}

func TestPacketsNamesEachPacket(t *testing.T) {
	m := ServerEnvelope{Epoch: 1, HasHeartbeat: true, Pongs: []Pong{{PingID: 1}, {PingID: 300}}}
	var got []string
	for p, size := range Packets(FromServer, append(m.Append(nil), unhex(t, "fa0101aa 1205")...)) {
		got = append(got, fmt.Sprint(p.ID, " ", p.Name, " ", size))
	}
	want := []string{"4 server_heartbeat 0", "5 server_pong 2", "5 server_pong 3", "31 unknown 1"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Whatever we accept, protobuf-go must read the same way.
func FuzzEnvelopes(f *testing.F) {
	f.Add(busyEnvelope().Append(nil))
	for _, text := range unusual {
		f.Add(unhex(f, text))
	}
	for _, bad := range malformed {
		f.Add(unhex(f, bad[0]))
	}
	all := reference(f)
	f.Fuzz(func(t *testing.T, b []byte) {
		for _, m := range roots() {
			if err := m.Unmarshal(b); err == nil {
				agree(t, all, m, b)
			} else if !errors.Is(err, ErrMalformed) {
				t.Errorf("%v does not wrap ErrMalformed", err)
			}
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	m := busyEnvelope()
	var out []byte
	for b.Loop() {
		out = m.Append(out[:0])
	}
}

func BenchmarkUnmarshal(b *testing.B) {
	m := busyEnvelope()
	in := m.Append(nil)
	for b.Loop() {
		if err := m.Unmarshal(in); err != nil {
			b.Fatal(err)
		}
	}
}
