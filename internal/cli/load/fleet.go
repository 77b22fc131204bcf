// Package load runs many real clients against any game, with random inputs made from its schema.
package load

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/stats"
)

const (
	// MaxClients bounds one fleet. One address runs out of ports soon after.
	MaxClients = 20_000
	// FPS is each client's frame rate.
	FPS = 60

	// dialers is how many clients join at once.
	dialers = 8
	// joinTimeout bounds one client's joining.
	joinTimeout = 10 * time.Second
	// holdFrames is how long an input is held, as a player holds a key.
	holdFrames = FPS / 2
	// maxFailuresInRow ends the joining: the server is full, or gone.
	maxFailuresInRow = 32
)

// Options say whom a fleet joins, and how.
type Options struct {
	URL     string
	Clients int
	// Zones spreads the clients over that many, named Zone-0 and so on. With one, Zone is the name itself.
	Zones int
	// Zone may be empty: for the default zone or, with several, for "load".
	Zone             string
	Transport, Token string
	// TLS verifies the server. The default trusts the system's roots.
	TLS *tls.Config
	// Watch, if set, sees each client's replica before its first packet, and what it returns is called after each frame.
	Watch func(client int, r *tactus.Replica) (frame func())
}

func (o Options) validate() error {
	switch {
	case o.Clients < 1 || o.Clients > MaxClients:
		return fmt.Errorf("%d clients is not in 1 to %d", o.Clients, MaxClients)
	case o.Zones < 1 || o.Zones > o.Clients:
		return fmt.Errorf("%d zones is not in 1 to the number of clients, %d", o.Zones, o.Clients)
	}
	return nil
}

func (o Options) zoneOf(client int) string {
	if o.Zones == 1 {
		return o.Zone
	}
	return fmt.Sprintf("%s-%d", cmp.Or(o.Zone, "load"), client%o.Zones)
}

// A Fleet is the clients that have joined. They play until Close.
type Fleet struct {
	stop    context.CancelFunc
	playing sync.WaitGroup

	mu            sync.Mutex
	bots          []*bot
	failures      map[string]int // by reason
	failuresInRow int
}

// Join returns once every client has joined or failed to, or ctx has ended. It is an error if the first one fails.
// progress, if not nil, hears how many have joined.
func Join(ctx context.Context, o Options, progress func(joined int)) (*Fleet, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	f := &Fleet{stop: stop, failures: map[string]int{}}
	var next atomic.Int64
	join := func() (more bool, err error) {
		i := int(next.Add(1)) - 1
		if i >= o.Clients || ctx.Err() != nil {
			return false, ctx.Err()
		}
		b, err := dial(ctx, o, i)
		f.mu.Lock()
		defer f.mu.Unlock()
		if err != nil {
			f.failures[err.Error()]++
			f.failuresInRow++
			return f.failuresInRow < maxFailuresInRow, err
		}
		f.bots = append(f.bots, b)
		f.failuresInRow = 0
		f.playing.Go(func() { b.play(life) })
		if progress != nil {
			progress(len(f.bots))
		}
		return true, nil
	}
	// The first joins alone, so that a wrong address or token fails once.
	_, err := join()
	if err != nil {
		stop()
		return nil, err
	}
	var joining sync.WaitGroup
	for range dialers {
		joining.Go(func() {
			for more := true; more; {
				more, _ = join()
			}
		})
	}
	joining.Wait()
	return f, nil
}

// Close has every client leave.
func (f *Fleet) Close() {
	f.stop()
	f.playing.Wait()
}

// A Reading is one client's counters.
type Reading struct {
	stats.Client
	// Index is the client's number, as [Options.Watch] was given it.
	Index int
	// Entities is how many its newest snapshot held.
	Entities int
	// Err is why it has closed, if it has.
	Err error

	frames uint64
	at     time.Time
}

// Read returns a reading of each client, always in the same order.
func (f *Fleet) Read() []Reading {
	readings := make([]Reading, len(f.bots))
	for i, b := range f.bots {
		b.Do(func(r *tactus.Replica) {
			readings[i] = Reading{Client: r.Stats(), Index: b.index, Entities: b.entities, Err: r.Err(), frames: b.frames, at: time.Now()}
		})
	}
	return readings
}

// A bot is one client of a fleet. Its client's lock guards its counters.
type bot struct {
	*client.Client
	index    int
	joinTime time.Duration
	entities int
	frames   uint64
	onFrame  func()
}

func dial(ctx context.Context, o Options, index int) (b *bot, err error) {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	b = &bot{index: index, onFrame: func() {}}
	began := time.Now()
	b.Client, err = client.Dial(ctx, o.URL, nil, client.Options{
		Zone: o.zoneOf(index), Transport: strings.ToLower(o.Transport), Token: strings.ReplaceAll(o.Token, "{n}", fmt.Sprint(index)),
		TLS: o.TLS,
		Setup: func(r *tactus.Replica) {
			r.OnArrival(func(s stats.Snapshot) { b.entities = cmp.Or(s.Entities, b.entities) })
			if o.Watch != nil {
				b.onFrame = o.Watch(index, r)
			}
		},
	})
	if err != nil && time.Since(began) >= joinTimeout {
		err = fmt.Errorf("not joined within %v", joinTimeout)
	}
	b.joinTime = time.Since(began)
	return b, err
}

func (b *bot) play(ctx context.Context) {
	defer b.Close()
	// Every join ends just as a tick is sent. A random wait spreads the bots' frames out, as real players' are.
	time.Sleep(rand.N(time.Second / FPS))
	b.OnInput(b.setInputs)
	// Read reports a client that has closed.
	_ = b.Run(ctx, FPS, func(*tactus.Replica) {
		b.frames++
		b.onFrame()
	})
}

func (b *bot) setInputs(r *tactus.Replica) {
	if b.frames%holdFrames != 0 {
		return
	}
	core := handle.Cast[replica.Replica](r)
	for _, in := range core.Game().Inputs() {
		record := in.Layout.NewRecord()
		in.Layout.Randomise(record, rand.Float64)
		core.SetInputRecord(in, record)
	}
}
