package client

import (
	"testing"

	"github.com/tactus-netcode/tactus/clock"
)

func TestArrivalsAreCopiedAndKeptInOrderUpToTheirBound(t *testing.T) {
	var a arrivals
	readBuffer := make([]byte, 1)
	for i := range maxArrivals + 1 {
		readBuffer[0] = byte(i)
		added := a.add(clock.Instant(i), nil, readBuffer)
		if added != (i < maxArrivals) {
			t.Fatalf("envelope %d: added is %v", i, added)
		}
	}
	taken := a.take()
	// The reader goes on while those are delivered.
	added := a.add(0, nil, []byte{0xff})
	if !added || len(taken) != maxArrivals {
		t.Fatalf("%d were taken, and after that added is %v", len(taken), added)
	}
	for i, got := range taken {
		if got.at != clock.Instant(i) || len(got.bytes) != 1 || got.bytes[0] != byte(i) {
			t.Fatalf("envelope %d is %+v", i, got)
		}
	}
}

func TestAnEnvelopeBeyondTheBoundOnBytesGoesAlone(t *testing.T) {
	var a arrivals
	first := a.add(0, nil, make([]byte, maxArrivalBytes+1))
	second := a.add(0, nil, []byte{1})
	if !first || second {
		t.Errorf("the large one was added: %v, and the next: %v", first, second)
	}
	a.take()
	a.take()
	if kept := cap(a.filling.bytes) + cap(a.taken.bytes); kept > maxReusedBytes {
		t.Errorf("%d bytes are kept", kept)
	}
}

func TestSteadyArrivalsAllocateNothing(t *testing.T) {
	var a arrivals
	envelope := make([]byte, 1000)
	allocations := testing.AllocsPerRun(100, func() {
		a.add(0, nil, envelope)
		a.take()
	})
	if allocations != 0 {
		t.Errorf("%v allocations for each envelope", allocations)
	}
}
