package server

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/pprof"
	"strings"
	"sync"
	"time"

	"github.com/tactus-netcode/tactus/internal/host/realtime"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

const (
	// watchRounds is how many times the watchdog looks at a zone within [Limits.HookTimeout]. It counts its own rounds
	// and not the time, so a pause of the whole process, as at a breakpoint, does not count against a zone.
	watchRounds = 10
	// Go cannot stop a goroutine, so each stuck run costs its memory, and perhaps a core, until its code returns. A
	// zone gets one more run after the first has stuck. With maxStuck in all, the server opens no more zones.
	maxStuckPerName = 2
	maxStuck        = 64
)

// A watch is what the watchdog last saw of a zone. The server's lock guards it.
type watch struct {
	progress uint64
	rounds   int
}

// stuckRuns counts the runs that were given up, and whose code has still not returned. The server's lock guards it.
type stuckRuns struct {
	byName map[string]int
	total  int
}

func (r *stuckRuns) allows(name string) bool {
	return r.total < maxStuck && r.byName[name] < maxStuckPerName
}

func (r *stuckRuns) add(name string, n int) {
	if r.byName == nil {
		r.byName = map[string]int{}
	}
	r.total += n
	r.byName[name] += n
	if r.byName[name] == 0 {
		delete(r.byName, name)
	}
}

func stuckGoodbye() *wire.Goodbye {
	return protocol.Retryable(protocol.CodeFailed, "the zone is stuck in the game's code")
}

// watchZones plans the watchdog's next round, unless it is planned. It is called under the server's lock.
func (s *Server) watchZones() {
	if !s.watching && len(s.zones) > 0 {
		s.watching = true
		time.AfterFunc(s.options.Limits.HookTimeout/watchRounds, s.watchRound)
	}
}

func (s *Server) watchRound() {
	var stuck []*zoneRunner
	s.mu.Lock()
	for _, z := range s.zones {
		if progress := z.progress.Load(); progress != z.watch.progress || z.waiting.Load() {
			z.watch = watch{progress: progress}
			continue
		}
		z.watch.rounds++
		if z.watch.rounds == watchRounds {
			stuck = append(stuck, z)
		}
	}
	s.watching = false
	s.watchZones()
	s.mu.Unlock()

	for _, z := range stuck {
		z.ending.Do(z.giveUp)
	}
}

// giveUp ends a zone as a crash would, from outside its goroutine. Its clients come back to the last save.
func (z *zoneRunner) giveUp() {
	s := z.server
	z.stuck.Store(true)
	unrun := z.posts.Discard()
	s.log.add(slog.LevelError, "zone is stuck", slog.String("zone", z.name), slog.Uint64("epoch", uint64(z.epoch)),
		slog.Int("posts_dropped", unrun),
		slog.String("detail", fmt.Sprintf("the game's code has not returned for %v\n%s", s.options.Limits.HookTimeout, z.stack())))

	var seated []*connection
	s.mu.Lock()
	s.stats.StuckZones++
	s.stuck.add(z.name, 1)
	for c := range s.connections {
		if seat := c.seat.Load(); seat != nil && seat.zone == z {
			seated = append(seated, c)
		}
	}
	s.mu.Unlock()
	for _, c := range seated {
		c.refuse(stuckGoodbye())
	}
	z.finish(stuckGoodbye())
}

// cleanUpAfterAll runs on the zone's goroutine if the game's code does return.
func (z *zoneRunner) cleanUpAfterAll() {
	z.core.Abort(realtime.Now(), stuckGoodbye())
	_ = z.core.TakeClosedSessions() // which stops its sessions from counting as queued
	z.server.mu.Lock()
	defer z.server.mu.Unlock()
	z.server.stuck.add(z.name, -1)
}

// holdUntilGivenUp returns a release that is also called, if it has not been yet, when the zone is given up.
func (z *zoneRunner) holdUntilGivenUp(release func()) func() {
	once := sync.OnceFunc(release)
	ignore := context.AfterFunc(z.life, once)
	return func() {
		ignore()
		once()
	}
}

// stack returns the stacks of the zone's goroutine and of those that it has started, which inherit its labels.
func (z *zoneRunner) stack() string {
	var profile, own strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&profile, 1)
	for entry := range strings.SplitSeq(profile.String(), "\n\n") {
		if strings.Contains(entry, fmt.Sprintf(`"epoch":"%d"`, z.epoch)) {
			own.WriteString(entry + "\n")
		}
	}
	return own.String()
}
