//go:build !js

package transport

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/coder/websocket"

	"github.com/tactus-netcode/tactus/internal/budget"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/wire"
)

func liveHeap() int {
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func TestThePeerWithTheMostQueuedIsShed(t *testing.T) {
	large := make([]byte, 24<<20)
	everyPath(t, func(t *testing.T, s setup) {
		pool := budget.NewPool(32 << 20)
		s.server.Queued = pool
		_, toWorst := pair(t, s)
		other, toOther := pair(t, s)
		worst := serve(toWorst)
		serve(toOther)
		before := liveHeap()

		toWorst.SendReliable(large)
		toOther.SendReliable(large[:20<<20])
		if err := within(t, worst.ended); !errors.Is(err, ErrShed) || pool.Shed() != 1 {
			t.Fatalf("the worst ended with %v, and %d were shed", err, pool.Shed())
		}
		in := serve(other)
		if got := len(within(t, in.messages).bytes); got != 20<<20 {
			t.Errorf("the other got %d bytes", got)
		}
		await.Until(t, "nothing is charged or held", func() bool { return pool.Used() == 0 && liveHeap() < before+4<<20 })
		runtime.KeepAlive(toWorst)
	})
}

func TestAClosingConnectionIsChargedUntilItIsGone(t *testing.T) {
	everyPath(t, func(t *testing.T, s setup) {
		pool := budget.NewPool(32 << 20)
		s.server.Queued = pool
		client, server := pair(t, s)
		serve(server)
		server.SendReliable(make([]byte, 24<<20))
		server.Close()
		if pool.Used() < 8<<20 {
			t.Errorf("%d bytes are charged", pool.Used())
		}
		client.(interface{ abort(error) }).abort(ErrClosed)
		await.Until(t, "nothing is charged", func() bool { return pool.Used() == 0 })
	})
}

func TestQueuedDatagramsAreCharged(t *testing.T) {
	pool := budget.NewPool(maxQueuedDatagrams / 2)
	path := new(relay)
	_, server := pair(t, setup{kind: WebTransport, relay: path, server: ServerOptions{Queued: pool}})
	in := serve(server)
	path.set(true)
	for range 200 {
		server.SendDatagram(make([]byte, wire.MaxDatagram))
	}
	if err := within(t, in.ended); !errors.Is(err, ErrShed) {
		t.Errorf("ended with %v", err)
	}
}

func TestBlocksKeepOrderInLittleMoreThanTheirBytes(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	var q blocks
	var model bytes.Buffer
	for step := range 5000 {
		if dice.IntN(4) == 0 {
			b := noise(4 + dice.IntN(1<<dice.IntN(17)))
			q.add(b[:4], b[4:])
			model.Write(b)
			if len(b) <= smallBlock && !bytes.HasSuffix(q.last.bytes, b) {
				t.Fatalf("step %d: %d bytes were split", step, len(b))
			}
		} else if q.size > 0 {
			n := min(len(q.front()), 1+dice.IntN(largeBlock))
			if !bytes.Equal(q.front()[:n], model.Next(n)) {
				t.Fatalf("step %d: the bytes changed", step)
			}
			q.take(n)
		}
		if q.size != model.Len() || q.memory < q.size || q.memory > q.size*8/7+2*largeBlock || q.size == 0 && q.memory > 0 {
			t.Fatalf("step %d: %d bytes of %d are in %d of memory", step, q.size, model.Len(), q.memory)
		}
	}
}

func TestFramesThatAreNeverFinishedShareOneBound(t *testing.T) {
	everyPath(t, func(t *testing.T, s setup) {
		pool := budget.NewPool(MaxClientFrame + 8<<10)
		s.unfinished = pool
		r := newRig(t, s)
		// begin sends so much of a frame of 65,535 bytes.
		begin := func(size int) inbox {
			switch c := r.dial(t, r.url, s.kind).(type) {
			case *clientWS:
				_, _ = must(c.ws.Writer(context.Background(), websocket.MessageBinary)).Write(make([]byte, size))
			case *wtConn:
				_ = c.frames.put([]byte{0, 0, 0xff, 0xff}, make([]byte, size))
			}
			return serve(within(t, r.accepted))
		}

		whole := r.dial(t, r.url, s.kind)
		serve(whole)
		in := serve(within(t, r.accepted))
		whole.SendReliable(noise(MaxClientFrame))
		within(t, in.messages)
		await.Until(t, "a finished frame's buffer is let go", func() bool { return pool.Used() == 0 })

		largest := begin(60 << 10)
		await.Until(t, "the frame is charged", func() bool { return pool.Used() >= 60<<10 })
		smaller := begin(24 << 10)
		if err := within(t, largest.ended); !errors.Is(err, ErrTooSlow) || len(smaller.ended) > 0 {
			t.Errorf("the largest ended with %v, and %d others", err, len(smaller.ended))
		}
	})
}

func TestReceiveWindowsGrowOutOfOneAllowance(t *testing.T) {
	var w windows
	open, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	if !w.grow(open, maxWindowGrowth) || w.grow(t.Context(), 1) {
		t.Fatal("the allowance is not the limit")
	}
	hangUp()
	await.Until(t, "the allowance is given back", func() bool { return w.grown.Load() == 0 })

	r := newRig(t, setup{})
	r.Server.udp.Load().windows.grown.Store(maxWindowGrowth)
	client := r.dial(t, r.url, WebTransport)
	serve(client)
	client.SendReliable(noise(MaxClientFrame))
	if got := within(t, serve(within(t, r.accepted)).messages); len(got.bytes) != MaxClientFrame {
		t.Errorf("with no allowance left, a frame came as %d bytes", len(got.bytes))
	}
}
