package server_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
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

type fillingStore struct {
	store.Memory
	full atomic.Bool
}

func (s *fillingStore) Commit(ctx context.Context, c store.Commit) error {
	if s.full.Load() {
		return errors.New("no space left on device")
	}
	return s.Memory.Commit(ctx, c)
}

// startSaving runs the game of items and portals, which saves only when it has to.
func startSaving(t *testing.T, s store.Store) *rig {
	o := crashtest.Options()
	o.Store, o.SaveEvery, o.Logger = s, time.Hour, nil
	return start(t, crashtest.Rules(), o)
}

func (r *rig) porter(zone string) (*client.Client, error) {
	c, err := client.Dial(r.t.Context(), r.url, crashtest.Game, client.Options{Zone: zone, Token: "ada", Transport: r.transport})
	if err == nil {
		r.t.Cleanup(c.Close)
	}
	return c, err
}

func (r *rig) mustPorter(zone string) *client.Client {
	r.t.Helper()
	c, err := r.porter(zone)
	if err != nil {
		r.t.Fatal(err)
	}
	return c
}

// trade sends a trade, and returns a function that waits for the number of items in the bag.
func trade(t *testing.T, c *client.Client, trade crashtest.Trade) (items func() int) {
	var receipt *crashtest.Receipt
	c.Do(func(r *tactus.Replica) {
		crashtest.Trades.Send(r, trade, func(got crashtest.Receipt, err error) {
			receipt = &got
			if err != nil {
				t.Error(err)
			}
		})
	})
	return func() int {
		t.Helper()
		playUntil(t, c, "the receipt", func(*tactus.Replica) bool { return receipt != nil })
		return receipt.Items
	}
}

func TestShutdownSavesZonesAndProfiles(t *testing.T) {
	t.Parallel()
	s := new(store.Memory)
	r := startSaving(t, s)
	c := r.mustPorter(crashtest.East)
	trade(t, c, crashtest.Trade{Take: 3})()
	if err := errors.Join(r.stop(), crashtest.Audit(t.Context(), s, map[string]int{"ada": 1})); err != nil {
		t.Fatal(err)
	}
	r = startSaving(t, s)
	if n := trade(t, r.mustPorter(crashtest.East), crashtest.Trade{Take: 1000})(); n != crashtest.ItemsPerZone {
		t.Errorf("bag and zone together have %d items", n)
	}
}

func TestAProfileFollowsItsAccount(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		r := startSaving(t, new(store.Memory)).over(transport)
		first := r.mustPorter(crashtest.East)
		trade(t, first, crashtest.Trade{Take: 3})()
		first.Do(func(rep *tactus.Replica) { _ = crashtest.Cross.Send(rep, struct{}{}) })
		playUntil(t, first, "the portal", func(rep *tactus.Replica) bool { return rep.Zone() == crashtest.West && rep.Status() == tactus.Playing })
		trade(t, first, crashtest.Trade{Take: 2})()

		if n := trade(t, r.mustPorter(crashtest.East), crashtest.Trade{})(); n != 5 {
			t.Errorf("the second tab has %d items", n)
		}
		receive(t, first.Done())
		closedWith(t, first.Err(), "replaced", "another zone")
	})
}

func TestAFullDiskIsLoggedCountedAndRetried(t *testing.T) {
	t.Parallel()
	s := new(fillingStore)
	r := startSaving(t, s)
	c := r.mustPorter(crashtest.East)
	s.full.Store(true)
	items := trade(t, c, crashtest.Trade{Take: 3, Durable: true})
	r.counts("failed saves", func(st server.Stats) bool { return st.FailedSaves >= 2 })
	await.Until(t, "the cause in the log", func() bool { return strings.Contains(r.log.String(), "no space left") })
	metrics := httptest.NewRecorder()
	r.Metrics().ServeHTTP(metrics, httptest.NewRequest(http.MethodGet, "/", nil))
	if text := metrics.Body.String(); !strings.Contains(text, "\ntactus_failed_saves_total ") || strings.Contains(text, "tactus_failed_saves_total 0") {
		t.Error("the metrics do not count the failures")
	}
	s.full.Store(false)
	items()
	if err := crashtest.Audit(t.Context(), s, map[string]int{"ada": 1}); err != nil {
		t.Error(err)
	}
}

func TestShutdownNamesAZoneThatItCouldNotSave(t *testing.T) {
	t.Parallel()
	s := new(fillingStore)
	r := startSaving(t, s)
	r.mustPorter(crashtest.East)
	s.full.Store(true)
	stop := r.stop
	r.stop = func() error { return nil }
	if err := stop(); err == nil || !strings.Contains(err.Error(), `"east" ended without its last save`) {
		t.Errorf("shutting down gave %v", err)
	}
}

func TestADamagedSaveRefusesJoinsWithTheReason(t *testing.T) {
	t.Parallel()
	s := new(store.Memory)
	if err := s.Commit(t.Context(), store.NewCommit(store.Write{Key: "zone/east", Value: []byte("scribble")})); err != nil {
		t.Fatal(err)
	}
	r := startSaving(t, s)
	_, err := r.porter(crashtest.East)
	closedWith(t, err, "failed", "damaged")
	r.mustPorter(crashtest.West)
	r.counts("the failed load", func(st server.Stats) bool { return st.FailedLoads == 1 })
	if record, _ := s.Load(t.Context(), "zone/east"); string(record.Value) != "scribble" {
		t.Errorf("the save is now %q", record.Value)
	}
}

func TestAGameThatSavesNeedsItsOwnStoreAndAccounts(t *testing.T) {
	foreign := new(store.Memory)
	if err := foreign.Commit(t.Context(), store.NewCommit(store.Write{Key: "game", Value: []byte("chess")})); err != nil {
		t.Fatal(err)
	}
	authenticate := crashtest.Options().Authenticate
	for want, o := range map[string]server.Options{
		"needs Options.Store":         {Authenticate: authenticate},
		"needs Options.Authenticate":  {Store: new(store.Memory)},
		`belongs to the game "chess"`: {Authenticate: authenticate, Store: foreign},
	} {
		if _, err := server.New(crashtest.Rules(), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAStoreThatKeepsFailingFailsTheHealthCheck(t *testing.T) {
	t.Parallel()
	s := new(fillingStore)
	r := startSaving(t, s)
	c := r.mustPorter(crashtest.East)
	s.full.Store(true)
	items := trade(t, c, crashtest.Trade{Take: 3, Durable: true})
	healthIs := func(want int) func() bool {
		return func() bool {
			status, body := get(r, "/healthz")
			return status == want && !strings.Contains(body, "no space")
		}
	}
	await.Until(t, "the health check to fail", healthIs(http.StatusServiceUnavailable))
	_, err := r.porter(crashtest.West)
	closedWith(t, err, "failed", "cannot use its saves")
	s.full.Store(false)
	items()
	await.Until(t, "the health check to pass", healthIs(http.StatusOK))
	r.mustPorter(crashtest.West)
}
