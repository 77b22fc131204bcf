package server_test

import (
	"context"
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

// visit is one player's stay: it joins a room or a zone, plays, and leaves, vanishes or reloads.
func visit(ctx context.Context, r *rig, random *rand.Rand) error {
	o := client.Options{Transport: []string{"webtransport", "websocket"}[random.IntN(2)], CreateRoom: true}
	if random.IntN(3) > 0 {
		o.Zone = fmt.Sprint("zone ", random.IntN(4))
	}
	for {
		c, err := client.Dial(ctx, r.url, game, o)
		if err != nil {
			return err
		}
		stay, cancel := context.WithTimeout(ctx, time.Duration(200+random.IntN(2000))*time.Millisecond)
		_ = c.Run(stay, 30, func(rep *tactus.Replica) { _ = stick.Set(rep, Stick{DX: int8(random.IntN(3) - 1)}) })
		cancel()
		switch err, ending := c.Err(), random.IntN(4); {
		case ending == 0 && err == nil:
			o.Saved = c.Suspend()
		case ending == 1:
			c.Suspend()
			return err
		default:
			c.Close()
			return err
		}
	}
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
	brief := tactus.Rules{Game: game, Open: rules.Open, Settings: tactus.Settings{CloseAfter: 300 * time.Millisecond, Linger: time.Second}}
	r := start(t, brief, server.Options{Logger: slog.New(slog.DiscardHandler)})
	ctx, cancel := context.WithCancel(context.Background())
	var work sync.WaitGroup
	for seed := range uint64(players) {
		work.Go(func() {
			for random := rand.New(rand.NewPCG(seed, 0)); ctx.Err() == nil; {
				// A busy machine may take over a second to bring a suspended player back to its room.
				if err := visit(ctx, r, random); err != nil && ctx.Err() == nil && *soak >= 10*time.Minute {
					t.Logf("seed %d: %v", seed, err)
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
	cancel()
	work.Wait()

	t.Logf("a quarter in: %.1f MB and %g goroutines; at the end: %.1f MB and %g; after %d joins and %d zones",
		early.heap/1e6, early.goroutines, last.heap/1e6, last.goroutines, r.Stats().Joins, r.Stats().OpenedZones)
	if *soak >= 10*time.Minute && (last.heap > 1.1*early.heap || last.goroutines > 1.1*early.goroutines) {
		t.Error("that is over 10% more")
	}
	// Whatever the length, everything that came must go. TestMain then checks the goroutines.
	r.counts("the server to empty", func(s server.Stats) bool { return s.Zones+s.Connections+s.Players+s.Handshakes == 0 })
	if got := r.Stats(); got.Joins < players || got.OpenedZones < 5 || got.Panics+got.MalformedPackets > 0 {
		t.Errorf("%+v", got)
	}
}
