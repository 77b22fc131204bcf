//go:build unix

package cluster_test

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/cluster"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/tests/crashtest"
	"github.com/tactus-netcode/tactus/internal/tests/freeport"
)

// A site is three node processes, and their players.
type site struct {
	*testing.T
	nodes []*process
	saves *cluster.Store

	playing context.Context
	quit    context.CancelFunc
	players sync.WaitGroup
}

// The leases and timeouts of the short tests. Those that wait for a lease hold even if a busy machine ends another.
const shortLease, endlessLease = 5 * time.Second, 5 * time.Minute

func newSite(t *testing.T, nats string, lease time.Duration) *site {
	r := role{NATS: nats, Name: regexp.MustCompile(`.*/|\W|_`).ReplaceAllString(t.Name(), "")}
	if !*full {
		r.Lease = lease
		r.Timeout = min(lease, time.Minute)
		r.AllowLossy = true
	}
	s := &site{T: t}
	for range 3 {
		r.Addr = freeport.Addr()
		s.nodes = append(s.nodes, spawn(t, r))
	}
	s.assemble()
	var err error
	s.saves, err = cluster.OpenStore(t.Context(), cluster.Options{NATS: nats, Name: r.Name, NATSOptions: onlyListed, AllowLossy: r.AllowLossy})
	check(t, err)
	t.Cleanup(s.saves.Close)
	s.playing, s.quit = context.WithCancel(t.Context())
	t.Cleanup(s.players.Wait)
	return s
}

func (s *site) assemble() {
	s.Helper()
	await.Until(s, "three nodes know each other", func() bool {
		return !slices.ContainsFunc(s.nodes, func(n *process) bool { return n.state().Nodes != 3 })
	})
}

func (s *site) owner(zone string) (owner *process) {
	s.Helper()
	await.Until(s, zone+" has an owner", func() bool {
		for _, n := range s.nodes {
			if _, has := n.state().Zones[zone]; has {
				owner = n
			}
		}
		return owner != nil
	})
	return owner
}

func (s *site) besides(n *process) []*process {
	return slices.DeleteFunc(slices.Clone(s.nodes), func(other *process) bool { return other == n })
}

// join tries again, as a player would on a busy machine: a first join is not retried by itself. Any refusal
// but for time fails the test.
func (s *site) join(by *process, o client.Options) (c *client.Client) {
	s.Helper()
	await.Until(s, o.Token+" has joined", func() bool {
		var err error
		c, err = client.Dial(s.Context(), by.Addr, crashtest.Game, o)
		if why, ok := errors.AsType[*tactus.CloseError](err); ok && why.Code != "unreachable" && why.Code != "timeout" {
			s.Fatal(err)
		}
		if err != nil {
			s.Logf("%s tries again: %v", o.Token, err)
		}
		return err == nil
	})
	return c
}

func (s *site) play(c *client.Client, fps int, frame func(*tactus.Replica)) {
	s.players.Go(func() {
		defer c.Close()
		if err := c.Run(s.playing, fps, frame); s.playing.Err() == nil {
			s.Errorf("a player's client has closed: %v", err)
		}
	})
}

// audit stops the players and the nodes, and then looks for each item.
func (s *site) audit(acknowledged func() map[string]int) {
	s.Helper()
	s.quit()
	s.players.Wait()
	for _, n := range s.nodes {
		_ = n.stop(syscall.SIGKILL)
	}
	check(s, crashtest.Audit(s.Context(), s.saves, acknowledged()))
}

// A trader stays in the east and trades. Each answer must show a later turn than the one before.
type trader struct {
	answers, worlds, drops atomic.Int64
}

func (s *site) trade(by *process, account, transport string, durable bool) *trader {
	tr := new(trader)
	c := s.join(by, client.Options{Zone: crashtest.East, Token: account, Transport: transport, Setup: func(r *tactus.Replica) {
		r.OnEnter(func() { tr.worlds.Add(1) })
		r.OnStatus(func(status tactus.Status) {
			if status == tactus.Reconnecting {
				tr.drops.Add(1)
			}
		})
	}})
	busy, turn := false, 0
	s.play(c, 10, func(r *tactus.Replica) {
		if busy || r.Status() != tactus.Playing {
			return
		}
		busy = true
		crashtest.Trades.Send(r, crashtest.Trade{Drop: turn % 3, Take: turn % 4, Durable: durable}, func(got crashtest.Receipt, err error) {
			busy = false
			if err != nil {
				return
			}
			if got.Turn <= turn {
				s.Errorf("%s was told of turn %d, and is now at turn %d", account, turn, got.Turn)
			}
			turn = got.Turn
			tr.answers.Add(1)
		})
	})
	s.progress(tr)
	return tr
}

// progress waits until each trader has had an answer to a trade that it has yet to ask for.
func (s *site) progress(traders ...*trader) {
	s.Helper()
	var before []int64
	for _, tr := range traders {
		before = append(before, tr.answers.Load())
	}
	for i, tr := range traders {
		await.Until(s, "a trade is answered", func() bool { return tr.answers.Load() >= before[i]+2 })
	}
}

func nobody() map[string]int { return nil }
