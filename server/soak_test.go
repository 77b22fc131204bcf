package server_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/server"
)

var soak = flag.Duration("soak", 4*time.Second, "how long players and zones come and go; from 10m on, the first and last readings under load must be within 10%")

// soakLinger is short, so that the players who vanish leave within the test.
const soakLinger = time.Second

// visit is one player's stay: it joins a room or a zone, plays, and leaves, vanishes or reloads.
func visit(ctx context.Context, r *rig, random *rand.Rand) error {
	o := client.Options{Transport: []string{"webtransport", "websocket"}[random.IntN(2)], CreateRoom: true}
	if random.IntN(3) > 0 {
		o.Zone = fmt.Sprint("zone ", random.IntN(4))
	}
	c, err := client.Dial(ctx, r.url, game, o)
	for c != nil {
		if err := steerAWhile(ctx, c, random); err != nil {
			c.Close()
			return err
		}
		switch random.IntN(4) {
		case 0:
			c, err = reload(ctx, r, c, o)
		case 1:
			c.Suspend()
			return nil
		default:
			c.Close()
			return nil
		}
	}
	return err
}

// steerAWhile plays for at least a round trip, after which the server keeps the session for a reload.
func steerAWhile(ctx context.Context, c *client.Client, random *rand.Rand) error {
	if err := c.WaitSynchronised(ctx); err != nil {
		return err
	}
	stay, cancel := context.WithTimeout(ctx, time.Duration(200+random.IntN(2000))*time.Millisecond)
	defer cancel()
	var refused error
	err := c.Run(stay, 30, func(rep *tactus.Replica) {
		refused = errors.Join(refused, stick.Set(rep, Stick{DX: int8(random.IntN(3) - 1)}))
	})
	if refused != nil || errors.Is(err, context.DeadlineExceeded) {
		return refused
	}
	return err
}

// reload goes on with a session in a new client. It returns no client and no error if the machine was so slow that the
// session ran out and its room closed.
func reload(ctx context.Context, r *rig, old *client.Client, o client.Options) (*client.Client, error) {
	who := func(rep *tactus.Replica) string { return fmt.Sprintf("player %d of %q", rep.PlayerID(), rep.Zone()) }
	was := read(old, who)
	began := time.Now()
	o.Saved = old.Suspend()
	c, err := client.Dial(ctx, r.url, game, o)
	late := time.Since(began) >= soakLinger
	if why, ok := errors.AsType[*tactus.CloseError](err); ok && why.Code == "no_zone" && late {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("the reload of %s: %w", was, err)
	}
	if is := read(c, who); is != was && !late {
		c.Close()
		return nil, fmt.Errorf("%s came back in time, as %s", was, is)
	}
	return c, nil
}

type reading struct{ heap, goroutines float64 }

// takeReading returns the median of several, since the number of players and zones wavers.
func takeReading(over time.Duration) reading {
	const n = 21
	var heaps, goroutines []float64
	ticks := time.NewTicker(over / n)
	defer ticks.Stop()
	for range n {
		<-ticks.C
		runtime.GC()
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		heaps, goroutines = append(heaps, float64(m.HeapAlloc)), append(goroutines, float64(runtime.NumGoroutine()))
	}
	slices.Sort(heaps)
	slices.Sort(goroutines)
	return reading{heaps[n/2], goroutines[n/2]}
}

// TestSoak is not parallel, since it reads the whole process's heap. That holds the clients too.
func TestSoak(t *testing.T) {
	const players, parts = 24, 20
	brief := tactus.Rules{Game: game, Open: rules.Open, Settings: tactus.Settings{CloseAfter: 300 * time.Millisecond, Linger: soakLinger}}
	r := start(t, brief, server.Options{Logger: slog.New(slog.DiscardHandler)})
	ctx, cancel := context.WithCancel(t.Context())
	var work sync.WaitGroup
	t.Cleanup(work.Wait)
	for seed := range uint64(players) {
		work.Go(func() {
			for random := rand.New(rand.NewPCG(seed, 0)); ctx.Err() == nil; {
				if err := visit(ctx, r, random); err != nil && !errors.Is(err, context.Canceled) {
					t.Errorf("seed %d: %v", seed, err)
					return
				}
			}
		})
	}
	// Of 20 minutes, these are the fifth and the last.
	part, begin := *soak/parts, time.Now()
	<-time.After(4 * part)
	early := takeReading(part)
	<-time.After(time.Until(begin.Add(*soak - part)))
	last := takeReading(part)
	r.counts("players to come back, and zones to close", func(s server.Stats) bool {
		return t.Failed() || s.Joins > players && s.Resumes > 0 && s.OpenedZones >= 5 && int(s.OpenedZones) > s.Zones
	})
	cancel()
	work.Wait()

	t.Logf("a quarter in: %.1f MB and %g goroutines; at the end: %.1f MB and %g; after %d joins and %d zones",
		early.heap/1e6, early.goroutines, last.heap/1e6, last.goroutines, r.Stats().Joins, r.Stats().OpenedZones)
	if *soak >= 10*time.Minute && (last.heap > 1.1*early.heap || last.goroutines > 1.1*early.goroutines) {
		t.Error("that is over 10% more")
	}
	// Whatever the length, everything that came must go. TestMain then checks the goroutines.
	r.counts("the server to empty", func(s server.Stats) bool { return s.Zones+s.Connections+s.Players+s.Handshakes == 0 })
	if got := r.Stats(); got.Panics+got.MalformedPackets > 0 {
		t.Errorf("%+v", got)
	}
}
