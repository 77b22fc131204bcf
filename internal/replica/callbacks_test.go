package replica

import (
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/stats"
)

func TestNoCallbackRunsInsideReceive(t *testing.T) {
	s := newScript(t, nil)
	var heard []string
	s.OnEnter(func() { heard = append(heard, "enter") })
	s.OnStatus(func(status Status) { heard = append(heard, string(status)) })
	s.OnArrival(func(stats.Snapshot) { heard = append(heard, "arrival") })
	s.OnSnapshot(func(stats.Snapshot) { heard = append(heard, "snapshot") })
	s.OnEvent(s.game.Events()[0], func([]byte, scene.Occurrence) { heard = append(heard, "event") })
	s.OnMessage(s.game.Messages()[0], func([]byte, clock.Instant, time.Duration) { heard = append(heard, "message") })
	in := snapshotAt(1, 1)
	in.StateSnapshot.Events = []wire.Event{{Payload: noteOf(1)}}
	in.Messages = []wire.Message{{Payload: noteOf(1), MessageSequence: 1}}
	s.feed(in)
	if len(heard) > 0 || !s.Pending() {
		t.Fatalf("before any dispatch the game heard %v", heard)
	}
	s.Dispatch(s.at)
	if want := []string{"enter", "playing", "arrival", "message"}; !slices.Equal(heard, want) {
		t.Fatalf("a dispatch gave %v, want %v", heard, want)
	}
	heard = nil
	s.pass(time.Second)
	if want := []string{"snapshot", "event"}; !slices.Equal(heard, want) {
		t.Errorf("the frames gave %v, want %v", heard, want)
	}
}

func TestArrivalsThatAreNeverDispatchedAreBoundedAndCostNoMessages(t *testing.T) {
	s := newScript(t, nil)
	var arrivals, messages int
	s.OnArrival(func(stats.Snapshot) { arrivals++ })
	s.OnMessage(s.game.Messages()[0], func([]byte, clock.Instant, time.Duration) { messages++ })
	for i := range maxBacklog + 1 {
		s.feed(snapshotAt(clock.SnapshotID(i+1), clock.Tick(i+1)))
	}
	s.feed(wire.ServerEnvelope{Messages: []wire.Message{{Payload: noteOf(1), MessageSequence: 1}}})
	s.Dispatch(s.at)
	s.feed(snapshotAt(maxBacklog+2, maxBacklog+2))
	s.Dispatch(s.at)
	if arrivals != maxQueuedArrivals+1 || messages != 1 || s.Ended() != nil {
		t.Errorf("%d arrivals and %d messages were heard, and the client ended with %v", arrivals, messages, s.Ended())
	}
}

func TestRemovedCallbacksDoNotPileUp(t *testing.T) {
	var l listeners[func()]
	for range 1000 {
		remove := l.add(func() {})
		remove()
	}
	if len(l.slots) > 1 {
		t.Errorf("%d slots are kept", len(l.slots))
	}
}

func TestACallbackMayBeRemovedFromAnotherGoroutine(t *testing.T) {
	var c callbacks
	var removers sync.WaitGroup
	calls := 0
	for range 100 {
		removers.Go(c.onEnter.add(func() { calls++ }))
		c.enter()
	}
	removers.Wait()
	calls = 0
	c.enter()
	if calls != 0 {
		t.Errorf("%d removed callbacks ran", calls)
	}
}
