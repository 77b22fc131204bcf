package compat

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/internal/tests/snapshottest"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// readRecording returns what the client of a protocol version sent, and what its server did.
func readRecording(t *testing.T, version int) (up []packet, down downlink) {
	file, err := os.Open(fmt.Sprintf("testdata/version-%d.jsonl", version))
	check(t, err)
	defer file.Close()
	for lines := json.NewDecoder(file); lines.More(); {
		var p packet
		check(t, lines.Decode(&p))
		if p.Up {
			up = append(up, p)
		} else {
			down.SendReliable(p.Bytes)
		}
	}
	return up, down
}

func TestTheRecordedClientOfThisVersionIsStillServed(t *testing.T) {
	up, then := readRecording(t, wire.Version)
	want := meaning(t, then)
	got := meaning(t, serve(t, up, then))
	if !slices.Equal(got, want) || len(want) < 100 {
		i := 0
		for i < min(len(got), len(want)) && got[i] == want[i] {
			i++
		}
		t.Errorf("after %d things in common the server says %q, and used to say %q", i, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
	}
}

func TestEarlierVersionsAreRefusedByName(t *testing.T) {
	core, err := zone.RulesOf(rules)
	check(t, err)
	for version := 1; version < wire.Version; version++ {
		up, down := readRecording(t, version)
		hello, _ := protocol.ReadHello(up[0].Bytes)
		want := fmt.Sprintf("the client speaks protocol versions %d to %[1]d, and the server %d", version, wire.Version)
		if why := protocol.CheckHello(core.Game, hello); why == nil || why.Code != protocol.CodeVersion || why.Retry || why.Reason != want {
			t.Errorf("a client of version %d was answered with %+v", version, why)
		}

		client, err := replica.New(replica.Options{Game: core.Game}, 0)
		check(t, err)
		conn := new(downlink)
		client.Connected(0, conn, protocol.Route{}, "")
		client.Receive(0, conn, down[0])
		want = fmt.Sprintf("the server speaks protocol version %d, and the client %d", version, wire.Version)
		if why := client.Ended(); why == nil || why.Code != protocol.CodeVersion || why.Reason != want {
			t.Errorf("a server of version %d left the client with %+v", version, why)
		}
	}
}

// A downlink keeps what a server sends.
type downlink [][]byte

func (d *downlink) SendDatagram(b []byte) { d.SendReliable(b) }
func (d *downlink) SendReliable(b []byte) { *d = append(*d, slices.Clone(b)) }
func (d *downlink) Congested() bool       { return false }
func (d *downlink) Close()                {}

// serve gives the client's packets to today's server, which takes the recorded one's epoch and secret.
func serve(t *testing.T, up []packet, then downlink) (now downlink) {
	var first wire.ServerEnvelope
	check(t, first.Unmarshal(then[0]))
	core, err := zone.RulesOf(rules)
	check(t, err)
	z := zone.New(core, zone.Host{Name: first.Welcome.Zone, Epoch: first.Epoch, Secret: func() []byte { return first.Welcome.ResumeSecret }})
	var link *zone.Connection
	for _, p := range up {
		at := clock.Instant(p.At)
		for due := z.Deadline(); due <= at; due = z.Deadline() {
			z.Step(due)
			z.Flush(due)
		}
		if hello, _ := protocol.ReadHello(p.Bytes); hello == nil {
			z.Receive(at, link, p.Bytes)
		} else if why := protocol.CheckHello(core.Game, hello); why != nil {
			t.Fatal(why.Reason)
		} else {
			z.Admit(at, &now, protocol.Route{}, hello, zone.Identity{}, func(l *zone.Connection) { link = l })
		}
		z.Flush(at)
	}
	return now
}

// meaning lists what a client would take from a server's packets. A later server may add fields, or pick other
// baselines, and still mean the same.
func meaning(t *testing.T, packets downlink) (said []string) {
	say := func(values ...any) { said = append(said, fmt.Sprintln(values...)) }
	var states *snapshottest.Reader
	for _, b := range packets {
		var in wire.ServerEnvelope
		check(t, in.Unmarshal(b))
		if w := in.Welcome; in.HasWelcome {
			say("welcome", w.Version, w.Schema, w.Resumed, w.AppliedSnapshotID, w.AcknowledgedSequence, w.DeliveredMessageSequence)
			if !w.Resumed {
				states = snapshottest.NewReader(t, w.Schema)
			}
		}
		if s := in.StateSnapshot; in.HasStateSnapshot {
			say("snapshot", s.SnapshotID, s.Anchor.ServerTickID, s.Anchor.NetworkTimeMs, s.Inputs.AcknowledgedSequence, s.Inputs.OpenTicks)
			viewed, owned := states.Read(&s)
			for _, table := range slices.Concat(viewed.Tables, owned.Tables) {
				for row, id := range table.IDs {
					say(id, table.Row(row))
				}
			}
		}
		for _, s := range append(in.Repair.Snapshots, in.StateSnapshot) {
			for _, e := range s.Events {
				say("event", s.SnapshotID, e.Type, e.Payload, e.Predictable, e.LateTicks)
			}
		}
		for _, s := range in.Repair.Snapshots {
			say("repair", s.SnapshotID)
		}
		for _, m := range in.Messages {
			say("message", m.Type, m.MessageSequence, m.RequestID, m.Payload, m.Error)
		}
		for _, p := range in.Pongs {
			say("pong", p.PingID)
		}
		if in.HasGoodbye {
			say("goodbye", in.Goodbye.Code)
		}
	}
	return said
}
