package server_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/tests/crashtest"
	"github.com/tactus-netcode/tactus/server"
	"github.com/tactus-netcode/tactus/store"
)

// hookTimeout is short for the tests' sake, and still long for a zone that is only waiting for a busy machine.
const hookTimeout = 2 * time.Second

func waitForTheDatabase(answer <-chan struct{}) { <-answer }

func TestAStuckZoneIsGivenUpAndItsAccountsPlayOn(t *testing.T) {
	t.Parallel()
	s, o := new(store.Memory), crashtest.Options()
	o.Store, o.SaveEvery, o.Logger, o.Limits.HookTimeout = s, time.Hour, nil, hookTimeout
	r := start(t, crashtest.Rules(), o)
	c := r.mustPorter(crashtest.East)
	trade(t, c, crashtest.Trade{Take: 3, Durable: true})()
	trade(t, c, crashtest.Trade{Take: 2})()
	c.Suspend()

	answer, returned := make(chan struct{}), make(chan struct{})
	err := r.Post(crashtest.East, func(z *tactus.Zone) {
		defer close(returned)
		waitForTheDatabase(answer)
		z.Commit(func(err error) {
			if err == nil {
				t.Error("a zone that was given up has saved")
			}
		})
	})
	if err != nil {
		t.Fatal(err)
	}
	r.counts("the stuck zone", func(st server.Stats) bool { return st.StuckZones == 1 && st.Zones == 0 })
	await.Until(t, "its stack in the log", func() bool { return strings.Contains(r.log.String(), "waitForTheDatabase") })
	if status, _ := get(r, "/healthz"); status != http.StatusOK {
		t.Errorf("the health check gives %d", status)
	}
	if n := trade(t, r.mustPorter(crashtest.West), crashtest.Trade{})(); n != 3 {
		t.Errorf("the account has %d items, and had 3 at the last commit", n)
	}

	close(answer)
	receive(t, returned)
	if n := trade(t, r.mustPorter(crashtest.East), crashtest.Trade{Take: 1000, Durable: true})(); n != crashtest.ItemsPerZone {
		t.Errorf("bag and zone together have %d items", n)
	}
}

func TestAZoneThatKeepsStickingIsNotOpenedAgain(t *testing.T) {
	t.Parallel()
	answer, opened := make(chan struct{}), new(atomic.Int32)
	defer close(answer)
	r := start(t, tactus.Rules{Game: game, Open: func(z *tactus.Zone) tactus.Match {
		if z.Name() == "swamp" {
			opened.Add(1)
			waitForTheDatabase(answer)
		}
		return tactus.OnJoin(spawn)(z)
	}}, server.Options{Limits: server.Limits{HookTimeout: hookTimeout}}).over("websocket")
	safe := r.join(client.Options{})
	for range 4 {
		r.refused(client.Options{Zone: "swamp"}, "failed", "stuck in the game's code")
	}
	r.counts("the handshakes to end", func(st server.Stats) bool { return st.Handshakes == 0 })
	if opened.Load() != 2 {
		t.Errorf("it was opened %d times", opened.Load())
	}
	r.plays(safe)
}

func TestTheClientsOfAStuckZoneComeBackToANewRun(t *testing.T) {
	t.Parallel()
	r := start(t, rules, server.Options{Limits: server.Limits{HookTimeout: hookTimeout}})
	c, loop := r.join(client.Options{}), new(atomic.Bool)
	r.plays(c)
	loop.Store(true)
	defer loop.Store(false)
	_ = r.Post("main", func(*tactus.Zone) {
		for loop.Load() {
		}
	})
	r.counts("a second run with the player in it", func(st server.Stats) bool { return st.OpenedZones == 2 && st.Connected == 1 })
	loop.Store(false)
	playUntil(t, c, "the new world", func(rep *tactus.Replica) bool { return rep.Stats().FullSyncs == 1 && rep.Status() == tactus.Playing })
	r.plays(c)
}

func TestAStuckNewZoneGivesBackItsRoomInTheStore(t *testing.T) {
	t.Parallel()
	g := tactus.NewGame("weather")
	tactus.NewShared[struct{ N int }](g, "sky").Persist()
	answer, returned := make(chan struct{}), make(chan struct{})
	s := new(store.Memory)
	r := start(t, tactus.Rules{Game: g, Open: tactus.OnJoin(func(z *tactus.Zone, _ *tactus.Player) error {
		if z.Name() == "swamp" {
			<-answer
			close(returned)
		}
		return nil
	})}, server.Options{Store: s, Limits: server.Limits{HookTimeout: hookTimeout, SavedZones: 1}})
	_, err := client.Dial(t.Context(), r.url, g, client.Options{Zone: "swamp", Transport: "websocket"})
	closedWith(t, err, "failed", "stuck")
	close(answer)
	receive(t, returned)
	c, err := client.Dial(t.Context(), r.url, g, client.Options{Zone: "meadow", Transport: "websocket"})
	if err != nil {
		keys, _ := s.Keys(t.Context(), "zone/")
		t.Fatalf("the store has the zones %q, and: %v", keys, err)
	}
	c.Close()
}
