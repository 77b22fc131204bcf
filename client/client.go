// Package client joins a Tactus game from Go: a native game, a bot, a tool, or a page built for js/wasm.
//
// [Dial] returns a [Client], which stays connected by itself. The game reads and steers it through the
// [tactus.Replica] that [Client.Frame] hands over.
package client

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/host/capture"
	"github.com/tactus-netcode/tactus/internal/host/realtime"
	"github.com/tactus-netcode/tactus/internal/replica"
)

// A Client is one player's connection to a game. Its methods are safe for concurrent use, but a function that the
// client calls must not call them: it holds the client's lock.
type Client struct {
	url     string
	address string // the URL without its query
	options Options

	life        context.Context // done once the replica has closed
	endLife     context.CancelFunc
	released    context.Context // done once its last connection has ended too
	connections sync.WaitGroup
	arrivals    arrivals
	capture     *capture.Writer

	mu      sync.Mutex
	core    *replica.Replica
	timer   *time.Timer
	wakeAt  clock.Instant
	waiters map[*waiter]struct{}
}

// Dial joins the game at url, and returns once the client is playing or browsing. A nil game takes any schema from the server, for
// a tool. If the server cannot be reached or refuses, the error is a *[tactus.CloseError].
//
// ctx bounds only the joining. A Dial that it cuts short takes no seat, never displaces a later Dial, and leaves
// [Options.Saved] good for another.
func Dial(ctx context.Context, url string, g *tactus.Game, o Options) (*Client, error) {
	// The query is left out of the replica's URLs, so that this call's own applies to a saved session and a redirect.
	address, _, _ := strings.Cut(url, "?")
	awaitCancelled(ctx, address)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	core, err := replica.New(replica.Options{
		Game:             handle.Cast[game.Game](g),
		URL:              address,
		Wish:             o.wish(),
		Saved:            o.Saved,
		ChoosesTransport: o.choosesTransport(),
		View:             o.View,
		Lead:             o.Lead,
		GiveUpAfter:      o.GiveUpAfter,
		Seed:             rand.Uint64(),
		Nonce:            rand.Uint64(),
	}, realtime.Now())
	if err != nil {
		return nil, err
	}
	c := &Client{url: url, address: address, options: o, core: core, wakeAt: clock.Never, waiters: map[*waiter]struct{}{}}
	c.capture, err = capture.FromEnvironment("client")
	if err != nil {
		return nil, err
	}
	if o.Logger != nil {
		core.AddTap(replica.Tap{Received: c.logSamples})
	}
	c.life, c.endLife = context.WithCancel(context.Background())
	released, release := context.WithCancel(context.Background())
	c.released = released
	context.AfterFunc(c.life, func() {
		c.connections.Wait()
		c.capture.Close()
		release()
	})
	c.timer = time.AfterFunc(realtime.Until(clock.Never), c.poll)
	if o.Setup != nil {
		o.Setup(c.replica())
	}
	if err := c.awaitJoin(ctx); err != nil {
		c.abandon()
		return nil, err
	}
	return c, nil
}

// awaitJoin runs the callbacks of a queue as they come, since the game has no client to run frames on yet.
func (c *Client) awaitJoin(ctx context.Context) error {
	isJoined := func() bool {
		return c.core.Status() == replica.StatusPlaying || c.core.Status() == replica.StatusBrowsing
	}
	hasNews := func() bool { return c.core.Status() == replica.StatusQueued && c.core.Pending() }
	for joined := false; !joined; {
		if err := c.await(ctx, func() bool { return isJoined() || hasNews() }); err != nil {
			return err
		}
		c.locked(func() {
			joined = isJoined()
			if hasNews() {
				c.core.Dispatch(realtime.Now())
			}
		})
	}
	return nil
}

func (c *Client) replica() *tactus.Replica { return handle.Cast[tactus.Replica](c.core) }

// OnInput adds a function that runs in each frame, just before inputs are sampled: the place to read the keys and set
// inputs. It is [tactus.Replica.OnInput] for a caller that does not hold the replica.
func (c *Client) OnInput(f func(*tactus.Replica)) (remove func()) {
	c.locked(func() {
		remove = c.core.OnInput(func() { f(c.replica()) })
	})
	return remove
}

// Frame advances to a new frame, and then calls f, if it is not nil, to draw it. Advancing sends the inputs that are
// due, predicts, moves the render clock and runs the replica's callbacks. An input that f sets goes with the next
// frame; to have it in this one, set it in [Client.OnInput].
func (c *Client) Frame(f func(*tactus.Replica)) {
	c.locked(func() {
		c.core.Frame(realtime.Now())
		if f != nil {
			f(c.replica())
		}
	})
}

// Do calls f without advancing the frame, after the callbacks of the snapshots, messages, replies and changes of
// status that have arrived. Those that wait for the render clock run only in a frame.
func (c *Client) Do(f func(*tactus.Replica)) {
	c.locked(func() {
		c.core.Dispatch(realtime.Now())
		f(c.replica())
	})
}

// Run calls [Client.Frame] fps times a second, for a bot. It returns ctx's error, leaving the client open, or the
// *[tactus.CloseError] that the client has closed with. Unless that was by its own choice, f is called once more, to
// draw the last state.
func (c *Client) Run(ctx context.Context, fps int, f func(*tactus.Replica)) error {
	const most = 1000
	if fps < 1 || fps > most {
		return fmt.Errorf("%d frames a second is not in 1 to %d", fps, most)
	}
	frames := time.NewTicker(time.Second / time.Duration(fps))
	defer frames.Stop()
	for {
		select {
		case <-frames.C:
			c.Frame(f)
		case <-ctx.Done():
			return ctx.Err()
		case <-c.Done():
			c.Frame(func(r *tactus.Replica) {
				if f != nil && c.core.Ended().Code != tactus.CodeLeft {
					f(r)
				}
			})
			return c.Err()
		}
	}
}

// WaitSynchronised waits until [tactus.Replica.Synchronised] holds. It needs no frames.
func (c *Client) WaitSynchronised(ctx context.Context) error {
	return c.await(ctx, c.core.Synchronised)
}

// Done is closed once the client has closed, for whatever reason. It is not while the client reconnects.
func (c *Client) Done() <-chan struct{} { return c.life.Done() }

// Err returns nil until the client has closed, and then a *[tactus.CloseError].
func (c *Client) Err() (err error) {
	c.locked(func() { err = c.replica().Err() })
	return err
}

// Close leaves the zone for good, also between two connections. The client is closed at once. Close returns when the
// server has been told, or after a few seconds of trying, so the program may then exit. If a reliable message has not
// been acknowledged yet, it first calls the callbacks of [tactus.Replica.OnMissed].
func (c *Client) Close() {
	c.end(c.core.Close)
	<-c.released.Done()
}

// Suspend closes the client without leaving the zone, and returns the [Options.Saved] with which another goes on as
// the same player. That is nil if the client has closed already. Keep it as secret as a password.
func (c *Client) Suspend() (saved []byte) {
	c.end(func() { saved = c.core.Suspend() })
	<-c.released.Done()
	return saved
}

// end closes the replica by the given call, and starts whatever it still has to tell the server.
func (c *Client) end(closeReplica func()) {
	c.locked(func() {
		closeReplica()
		l := c.core.TakeLeave()
		if l != nil {
			c.connections.Go(func() { c.leave(l) })
		}
		c.core.Dispatch(realtime.Now())
	})
}
