package dev

import (
	"context"
	"time"
)

// A loop builds the game at the start and after each save, and runs each build that works.
type loop struct {
	builder builder
	runner  *runner
	watcher *watcher
	console *console
}

// run returns when ctx ends, having stopped the game.
func (l loop) run(ctx context.Context) {
	defer l.runner.stop()
	for {
		l.console.say("Building.")
		began := time.Now()
		b, err := l.buildLatest(ctx)
		if err == nil {
			err = l.install(ctx, b, began)
		}
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			l.report(err)
		}
		if !l.awaitSave(ctx) {
			return
		}
	}
}

// buildLatest builds again until no save has come meanwhile. A build that a save overtook may have translated one
// version and compiled another, so it must never run.
func (l loop) buildLatest(ctx context.Context) (*build, error) {
	for {
		b, overtaken, err := l.buildOnce(ctx)
		if !overtaken {
			return b, err
		}
		b.remove()
	}
}

func (l loop) buildOnce(ctx context.Context) (b *build, overtaken bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	saved := make(chan bool)
	go func() {
		select {
		case <-l.watcher.changed:
			cancel()
			saved <- true
		case <-ctx.Done():
			saved <- false
		}
	}()
	// If Go cannot list the sources, the build fails too, and says why.
	if s, err := listSources(ctx, l.builder.project); err == nil {
		l.watcher.follow(s)
	}
	b, err = l.builder.build(ctx)
	cancel()
	return b, <-saved, err
}

func (l loop) install(ctx context.Context, b *build, began time.Time) error {
	if l.runner.runs(b) {
		b.remove()
		l.console.say("The running game is up to date.")
		return nil
	}
	if err := l.runner.replace(ctx, b); err != nil {
		return err
	}
	l.console.say("Running, after %.1f s.", time.Since(began).Seconds())
	return nil
}

func (l loop) report(err error) {
	l.console.print("error", err.Error())
	if l.runner.server != nil {
		l.console.say("The last good server plays on. Mend this, and save.")
		return
	}
	l.runner.behind.set("")
	l.console.say("No server is running. Mend this, and save.")
}

// awaitSave returns false if ctx ends first.
func (l loop) awaitSave(ctx context.Context) bool {
	for {
		select {
		case <-l.watcher.changed:
			return true
		case <-l.runner.server.ended():
			l.runner.serverEnded()
		case <-ctx.Done():
			return false
		}
	}
}
