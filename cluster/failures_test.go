//go:build unix

package cluster_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/cluster"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/tests/crashtest"
)

var seed = flag.Uint64("seed", 1, "the seed of the kills among portal moves")

// These mostly wait, so they all run at once, whatever -parallel says.
func TestFailures(t *testing.T) {
	var tests sync.WaitGroup
	defer tests.Wait()
	tests.Go(func() { t.Run("NATSServerDies", natsServerDies) })
	_, url := startNATS(t, *full)
	run := func(name string, lease time.Duration, test func(*site)) {
		tests.Go(func() { t.Run(name, func(t *testing.T) { test(newSite(t, url, lease)) }) })
	}
	run("OwnerIsKilled", shortLease, func(s *site) { s.playersFindTheNextOwner(syscall.SIGKILL) })
	run("OwnerHangs", shortLease, func(s *site) { s.playersFindTheNextOwner(syscall.SIGSTOP) })
	run("OwnerIsPaused", shortLease, (*site).pausedOwnerCommitsNothing)
	run("NodesDieDuringMoves", shortLease, (*site).movesUnderKillsKeepEachItemOnce)
	run("JoinsRace", endlessLease, (*site).racingJoinsLandInOneZone)
	run("NodesAreUpgraded", endlessLease, (*site).rollingUpgradeLosesNothing)
}

func (s *site) playersFindTheNextOwner(blow syscall.Signal) {
	first := s.trade(s.nodes[0], "first", "auto", true)
	owner := s.owner(crashtest.East)
	traders := []*trader{first, s.trade(owner, "udp", "webtransport", true), s.trade(owner, "tcp", "websocket", true)}
	var worlds []int64
	for _, tr := range traders {
		worlds = append(worlds, tr.worlds.Load())
	}
	owner.signal(blow)
	struck := time.Now()
	for i, tr := range traders {
		await.Until(s, "a player is in the zone's next run", func() bool { return tr.worlds.Load() > worlds[i] })
	}
	took := time.Since(struck)
	s.progress(traders...)
	s.Logf("all were playing again after %v", took)
	if *full && took > 20*time.Second {
		s.Fail()
	}
	s.audit(nobody)
}

func (s *site) pausedOwnerCommitsNothing() {
	// The trade and the lingering player leave the owner with a zone and a profile that it wants to save.
	c := s.join(s.nodes[0], client.Options{Zone: crashtest.East, Token: "ada"})
	for _, durable := range []bool{true, false} {
		answered := false
		c.Do(func(r *tactus.Replica) {
			crashtest.Trades.Send(r, crashtest.Trade{Take: 5, Durable: durable}, func(crashtest.Receipt, error) { answered = true })
		})
		await.Until(s, "the trade is answered", func() (done bool) {
			c.Frame(func(*tactus.Replica) { done = answered })
			return done
		})
	}
	owner := s.owner(crashtest.East)
	c.Suspend()
	owner.signal(syscall.SIGSTOP)
	others := s.besides(owner)
	await.Until(s, "the lease has run out", func() bool { return others[0].state().Nodes == 2 && others[1].state().Nodes == 2 })
	revisions := func() string {
		zone, err := s.saves.Load(s.Context(), "zone/"+crashtest.East)
		check(s, err)
		profile, err := s.saves.Load(s.Context(), "profile/ada")
		check(s, err)
		return fmt.Sprint(zone.Revision, " and ", profile.Revision)
	}
	before := revisions()

	owner.signal(syscall.SIGCONT)
	await.Until(s, "the old owner has stopped the zone and rejoined", func() bool {
		now := owner.state()
		return now.LostLeases > 0 && now.Nodes == 3 && len(now.Zones) == 0
	})
	check(s, owner.stop(syscall.SIGTERM))
	if after := revisions(); after != before {
		s.Errorf("the saves went from revisions %s to %s", before, after)
	}
	s.audit(func() map[string]int { return map[string]int{"ada": 1} })
}

func (s *site) racingJoinsLandInOneZone() {
	joins := 24
	if *full {
		joins = 100
	}
	var racers sync.WaitGroup
	for i := range joins {
		racers.Go(func() {
			s.play(s.join(s.nodes[i%3], client.Options{Zone: crashtest.East, Token: fmt.Sprint(i), Transport: "websocket"}), 1, nil)
		})
	}
	racers.Wait()
	await.Until(s, "one zone has all the players", func() bool {
		var players []int
		for _, n := range s.nodes {
			for _, zone := range n.state().Zones {
				players = append(players, zone.Players)
			}
		}
		return slices.Equal(players, []int{joins})
	})
	s.quit()
}

// The trades are not durable, so only a save at each hand-over keeps them.
func (s *site) rollingUpgradeLosesNothing() {
	tr := s.trade(s.nodes[0], "ada", "auto", false)
	for range 3 {
		owner := s.owner(crashtest.East)
		began := time.Now()
		check(s, owner.stop(syscall.SIGTERM))
		s.progress(tr)
		s.Logf("trading again after %v", time.Since(began))
		owner.start()
		s.assemble()
	}
	s.audit(nobody)
}

func (s *site) movesUnderKillsKeepEachItemOnce() {
	moves, kills, bots := 18, 2, 3
	if *full {
		moves, kills, bots = 1000, 10, 8
	}
	s.Logf("-seed %d", *seed)
	dice := rand.New(rand.NewPCG(*seed, 0))
	ledger := new(crashtest.Ledger)
	for i := range bots {
		account := fmt.Sprint("bot", i)
		o := client.Options{Zone: crashtest.Zones[i%2], Token: account, Transport: []string{"websocket", "webtransport"}[i%2]}
		s.play(s.join(s.nodes[i%3], o), 50, ledger.TradingBot(account, dice.Uint64()))
	}
	reach := func(goal int) {
		await.Until(s, fmt.Sprint(goal, " moves are made"), func() bool { _, made := ledger.Counts(); return made >= goal })
	}
	apart, stretch := 0, moves/(kills+1)
	for range kills {
		_, made := ledger.Counts()
		reach(made + stretch/2 + dice.IntN(stretch))
		owners := []*process{s.owner(crashtest.East), s.owner(crashtest.West)}
		if owners[0] != owners[1] {
			apart++
		}
		victim := owners[dice.IntN(2)]
		_ = victim.stop(syscall.SIGKILL)
		victim.start()
	}
	_, made := ledger.Counts()
	reach(max(moves, made+stretch))
	s.audit(ledger.Acknowledged)
	commits, made := ledger.Counts()
	s.Logf("%d moves and %d acknowledged commits; the zones were on two nodes at %d of %d kills", made, commits, apart, kills)
}

// The settings are those that the docs give, and the node must hear of them from each server that keeps the saves.
func TestNodeAsksEachOfThreeServersForItsSettings(t *testing.T) {
	t.Parallel()
	servers, url := startNATS(t, true)
	open := func(at string) error {
		s, err := cluster.OpenStore(t.Context(), cluster.Options{NATS: at, NATSOptions: onlyListed})
		if err == nil {
			s.Close()
		}
		return err
	}
	check(t, open(url))
	odd := servers[2]
	_ = odd.stop(syscall.SIGKILL)
	check(t, open(servers[0].Addr))

	config, err := os.ReadFile(odd.Config)
	check(t, err)
	check(t, os.WriteFile(odd.Config, bytes.Replace(config, []byte("always"), []byte("2m"), 1), 0o600))
	odd.start()
	await.Until(t, "the third server is heard from", func() bool {
		err = open(servers[0].Addr)
		return err != nil
	})
	if !strings.Contains(err.Error(), odd.Addr+" does not sync") {
		t.Errorf("got %v", err)
	}
}

func natsServerDies(t *testing.T) {
	servers, url := startNATS(t, *full)
	s := newSite(t, url, endlessLease)
	conn, err := nats.Connect(url, onlyListed...)
	check(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	check(t, err)
	traders := []*trader{s.trade(s.nodes[0], "udp", "webtransport", true), s.trade(s.nodes[1], "tcp", "websocket", true)}

	streams := []string{"natsserverdies_saves"}
	if *full {
		streams = slices.Repeat([]string{"natsserverdies_saves", "KV_natsserverdies_directory"}, 3)
	}
	for i, name := range streams {
		var leader string
		await.Until(t, name+" has three current replicas", func() bool {
			stream, err := js.Stream(t.Context(), name)
			if err != nil {
				return false
			}
			c := stream.CachedInfo().Cluster
			leader = c.Leader
			return leader != "" && len(c.Replicas) == 2 && c.Replicas[0].Current && c.Replicas[1].Current
		})
		victim := servers[slices.IndexFunc(servers, func(p *process) bool { return p.Addr == leader })]
		_ = victim.stop(syscall.SIGKILL)
		struck := time.Now()
		s.progress(traders...)
		// A new account's join needs the directory too.
		s.join(s.nodes[2], client.Options{Zone: crashtest.East, Token: fmt.Sprint("newcomer", i)}).Close()
		t.Logf("commits and joins went on %v after the leader of %s died", time.Since(struck), name)
		if *full {
			victim.start()
		}
	}
	for _, n := range s.nodes {
		if now := n.state(); now.LostLeases != 0 || now.Nodes != 3 {
			t.Errorf("%s: %+v", n.Addr, now.Stats)
		}
	}
	for _, tr := range traders {
		if tr.drops.Load() != 0 || tr.worlds.Load() != 1 {
			t.Errorf("a player was dropped %d times, and entered %d worlds", tr.drops.Load(), tr.worlds.Load())
		}
	}
	s.audit(nobody)
}
