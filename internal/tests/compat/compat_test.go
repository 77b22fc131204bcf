package compat

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRecordedClientsAreStillServed(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.jsonl")
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	for _, path := range paths {
		var up []packet
		var then downlink
		file, err := os.Open(path)
		check(t, err)
		for lines := json.NewDecoder(file); lines.More(); {
			var p packet
			check(t, lines.Decode(&p))
			if p.Up {
				up = append(up, p)
			} else {
				then.SendReliable(p.Bytes)
			}
		}
		check(t, file.Close())

		want, got := meaning(t, then), meaning(t, serve(t, up, then))
		if !slices.Equal(got, want) || len(want) < 100 {
			i := 0
			for i < min(len(got), len(want)) && got[i] == want[i] {
				i++
			}
			t.Errorf("%s: after %d things in common the server says %q, and used to say %q", path, i, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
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
	var empty [2]*state.Frame
	held := map[clock.SnapshotID][2]*state.Frame{}
	for _, b := range packets {
		var in wire.ServerEnvelope
		check(t, in.Unmarshal(b))
		if w := in.Welcome; in.HasWelcome {
			say("welcome", w.Version, w.Schema, w.Resumed, w.AppliedSnapshotID, w.AcknowledgedSequence, w.DeliveredMessageSequence)
			empty = emptyFrames(t, w.Schema)
		}
		if s := in.StateSnapshot; in.HasStateSnapshot {
			frames := empty
			if s.BaselineAge != 0 {
				frames = held[s.SnapshotID-clock.SnapshotID(s.BaselineAge)]
			}
			say("snapshot", s.SnapshotID, s.Anchor.ServerTickID, s.Anchor.NetworkTimeMs, s.Inputs.AcknowledgedSequence, s.Inputs.OpenTicks)
			for i, delta := range [][]byte{s.Entities, s.Owned} {
				var err error
				frames[i], err = state.ReadDelta(delta, frames[i])
				check(t, err)
				for _, table := range frames[i].Tables {
					for row, id := range table.IDs {
						say(id, table.Row(row))
					}
				}
			}
			held[s.SnapshotID] = frames
		}
		for _, s := range append(in.Repair.Snapshots, in.StateSnapshot) {
			for _, e := range s.Events {
				say("event", s.SnapshotID, e.Type, e.Payload, e.CauseSequence)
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

func emptyFrames(t *testing.T, schemaJSON string) (empty [2]*state.Frame) {
	schema, err := state.ParseSchema(schemaJSON)
	check(t, err)
	for i, form := range []state.Form{state.Viewed, state.Exact} {
		var layouts []*state.Layout
		for _, k := range schema.Kinds {
			layouts = append(layouts, state.NewLayout(k.Type, form))
		}
		empty[i] = state.NewPool(layouts, 0).Empty()
	}
	return empty
}
