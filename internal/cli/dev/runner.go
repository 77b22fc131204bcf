package dev

import (
	"context"
	"fmt"
	"net"
	"sync"
)

// A runner keeps one build's server and windows running.
type runner struct {
	root    string
	host    string // that the server listens on
	url     string // that the windows dial
	windows int
	behind  *upstream
	console *console

	good   *build   // the last whose server started
	server *process // nil if none runs
	open   []*process
	// stopping is closed before the open windows are stopped, so that their end is not reported.
	stopping chan struct{}
}

// runs reports whether a build is running whole already.
func (r *runner) runs(b *build) bool {
	if r.server == nil || r.good.digest != b.digest {
		return false
	}
	for _, window := range r.open {
		select {
		case <-window.ended():
			return false
		default:
		}
	}
	return true
}

// replace runs a new build, and takes it over. If its server will not start, the last good build runs again. The old
// server stops first, since it may hold the lock on the game's saves.
func (r *runner) replace(ctx context.Context, b *build) error {
	r.behind.hold()
	r.stop()
	err := r.start(ctx, b)
	if err == nil {
		r.good.remove()
		r.good = b
		return nil
	}
	r.stop()
	b.remove()
	if r.good == nil || ctx.Err() != nil || r.start(ctx, r.good) != nil {
		r.stop()
		r.behind.set("")
	}
	return err
}

func (r *runner) start(ctx context.Context, b *build) error {
	port, err := freePort(r.host)
	if err != nil {
		return err
	}
	// The server's own URL is not the one to open, and its stopping is no news.
	output := r.console.writer("server", "INFO listening url=", "INFO shutting down")
	r.server, err = start(r.root, output, b.server, "-addr="+net.JoinHostPort(r.host, port))
	if err != nil {
		return err
	}
	addr := net.JoinHostPort(dialHost(r.host), port)
	if err := r.server.awaitListening(ctx, addr); err != nil {
		return fmt.Errorf("the server did not start: %w", err)
	}
	if err := b.publish(); err != nil {
		return err
	}
	r.behind.set(addr)
	return r.openWindows(b)
}

func (r *runner) openWindows(b *build) error {
	if b.window == "" {
		return nil
	}
	stopping := make(chan struct{})
	r.stopping = stopping
	for range r.windows {
		window, err := start(r.root, r.console.writer("window"), b.window, "-server="+r.url)
		if err != nil {
			return err
		}
		r.open = append(r.open, window)
		go func() {
			<-window.ended()
			select {
			case <-stopping:
			default:
				r.console.say("A window has closed (%s). The next save opens it again.", window.outcome())
			}
		}()
	}
	return nil
}

// serverEnded reports a server that ended by itself.
func (r *runner) serverEnded() {
	r.console.say("The server has stopped (%s). The next save starts it again.", r.server.outcome())
	r.server = nil
	r.behind.set("")
}

// stop ends the server before the windows, so that it does not wait for them to hear its goodbye.
func (r *runner) stop() {
	if r.stopping != nil {
		close(r.stopping)
		r.stopping = nil
	}
	r.server.stop()
	r.server = nil
	var stopped sync.WaitGroup
	for _, window := range r.open {
		stopped.Go(window.stop)
	}
	stopped.Wait()
	r.open = nil
}
