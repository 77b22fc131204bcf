package zone

import (
	"math"
	"testing"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

func TestAMalformedPacketEndsOneConnectionWithAReason(t *testing.T) {
	batch := func(edit func(*wire.InputBatch)) func(*peer) {
		return func(p *peer) {
			out := p.rig.batchOf(1, 11, protocol.ViewClaim{}, 1, 0)
			edit(&out.InputBatch)
			p.send(out)
		}
	}
	message := func(m wire.Message) func(*peer) {
		return func(p *peer) { p.send(wire.ClientEnvelope{Messages: []wire.Message{m}}) }
	}
	for reason, misbehave := range map[string]func(*peer){
		"malformed packet":      func(p *peer) { p.rig.Receive(p.rig.at, p.link, []byte{0x1a, 0xff}) },
		"a second hello":        func(p *peer) { p.send(wire.ClientEnvelope{HasHello: true}) },
		"the newest sent is 10": func(p *peer) { p.receipt(0, math.MaxUint64) },
		"beyond its own newest": func(p *peer) { p.receipt(5, 4) },
		"goes back":             func(p *peer) { p.receipt(5, 6); p.receipt(4, 7) },
		"lists snapshot 6":      func(p *peer) { p.receipt(5, 9, 7, 6) },
		"input type 1":          batch(func(b *wire.InputBatch) { b.Type = 1 }),
		"sequence 0":            batch(func(b *wire.InputBatch) { b.FirstSequence = 0 }),
		"tick 0":                batch(func(b *wire.InputBatch) { b.FirstTick = 0 }),
		"the limit is 512":      batch(func(b *wire.InputBatch) { b.Count = 513 }),
		"cut short":             batch(func(b *wire.InputBatch) { b.Count = 9 }),
		"left over":             batch(func(b *wire.InputBatch) { b.Inputs = append(b.Inputs, 0, 0) }),
		"message type 2":        message(wire.Message{Type: 2}),
		"is not numbered":       message(wire.Message{Payload: noteOf(1)}),
		"message 3 follows 0":   message(wire.Message{Payload: noteOf(1), MessageSequence: 3}),
		"field N is 10":         message(wire.Message{Payload: noteOf(10), MessageSequence: 1}),
		"lacks its stamp":       message(wire.Message{Type: 1, Payload: noteOf(1), IntentSequence: 1}),
		"the limit is 65536":    message(wire.Message{Payload: make([]byte, protocol.MaxPayload+1), MessageSequence: 1}),
		"makes no requests":     message(wire.Message{Payload: noteOf(1), MessageSequence: 1, RequestID: 1}),
		"acknowledges message 1, a": func(p *peer) {
			p.send(wire.ClientEnvelope{HasMessageAck: true, MessageAck: wire.MessageAck{DeliveredMessageSequence: 1}})
		},
	} {
		r := newRig(t)
		bad, good := r.join(), r.join()
		r.run(10)
		misbehave(bad)
		bad.wantEnded(protocol.CodeMalformed, reason)
		good.input(1, 11)
		r.run(1)
		if good.closed || good.x() != 1 || r.env.stats.MalformedPackets != 1 || len(r.roster.players) != 1 {
			t.Errorf("%s: the other is at %g; %+v", reason, good.x(), r.env.stats)
		}
	}
}

func TestFloodsAreLimitedAndCounted(t *testing.T) {
	r := newRig(t)
	pings, waves, letters, packets, bytes := r.join(), r.join(), r.join(), r.join(), r.join()
	for i := range 4000 {
		pings.send(wire.ClientEnvelope{HasPing: true})
		waves.send(wire.ClientEnvelope{Messages: []wire.Message{{Type: 1, Payload: noteOf(1), IntentSequence: clock.IntentSequence(i + 1), HasStamp: true}}})
		letters.send(wire.ClientEnvelope{Messages: []wire.Message{{Payload: noteOf(1), MessageSequence: clock.MessageSequence(i + 1)}}})
		packets.send(wire.ClientEnvelope{})
		packets.send(wire.ClientEnvelope{})
	}
	for range 200 {
		bytes.send(wire.ClientEnvelope{Epoch: 1, Messages: []wire.Message{{Payload: make([]byte, protocol.MaxPayload)}}})
	}
	letters.wantEnded(protocol.CodeLimit, "300 messages and requests a second")
	packets.wantEnded(protocol.CodeLimit, "1000 packets")
	bytes.wantEnded(protocol.CodeLimit, "bytes a second")
	if got := r.env.stats; got.LimitedPings != 4000-maxWaitingPings || got.LimitedMessages != 1000 || got.OverLimit != 3 || pings.closed || waves.closed {
		t.Errorf("%+v", got)
	}
}

func TestAClientThatTalksAndTakesNoSnapshotIsDropped(t *testing.T) {
	r := newRig(t)
	p := r.join()
	r.run(320, func() { p.send(wire.ClientEnvelope{HasPing: true}) })
	p.wantEnded(protocol.CodeSlow, "took no snapshot for 10s")
}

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

func FuzzZone(f *testing.F) {
	batch := newRig(f).batchOf(1, 6, protocol.ViewClaim{From: 2, To: 4, Fraction: 9}, 1, 0.5)
	batch.Epoch = rigEpoch
	rest := wire.ClientEnvelope{
		Epoch: rigEpoch, HasPing: true, HasMessageAck: true, HasReceipt: true,
		Receipt:  wire.Receipt{AcknowledgedSnapshotID: 1, NewestSnapshotID: 4, MissingSnapshotIDs: []clock.SnapshotID{2}},
		Messages: []wire.Message{{Payload: noteOf(1), MessageSequence: 1}, {Type: 1, Payload: noteOf(2), IntentSequence: 1, HasStamp: true}},
	}
	f.Add(joined(batch.Append(nil), rest.Append(nil)))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := newRig(t)
		bad, good := r.join(), r.join()
		r.run(5)
		packets(data, func(b []byte) {
			r.Receive(r.at, bad.link, b)
			r.run(1, good.ack)
		})
		r.run(40, good.ack)
		if r.Ended() != nil || good.closed {
			t.Fatalf("the zone ended with %+v, or the other client with %+v", r.Ended(), good.goodbye())
		}
		if bad.closed && bad.goodbye().Reason == "" {
			t.Fatal("closed with no reason")
		}
	})
}
