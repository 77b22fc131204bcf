package cluster

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/tests/natstest"
	"github.com/tactus-netcode/tactus/server"
	"github.com/tactus-netcode/tactus/store"
)

type rock struct{ Size int }

var (
	quarry = tactus.NewGame("quarry")
	_      = tactus.NewKind[rock](quarry, "rock").Persist()
	_      = tactus.NewProfile[rock](quarry)
)

// A host is a real server on a node, in this process.
type host struct {
	*server.Server
	testNode
	absence atomic.Int64
	// tokensExpired has it refuse each token.
	tokensExpired atomic.Bool
}

func (h *host) Join(*tactus.Zone, *tactus.Player) error { return nil }
func (h *host) Tick(*tactus.Zone)                       {}

func (h *host) Wake(_ *tactus.Zone, absence time.Duration) error {
	h.absence.Store(int64(absence))
	return nil
}

func newHost(t *testing.T, url string, adjust ...func(*Options)) *host {
	web := httptest.NewUnstartedServer(nil)
	o := Options{NATS: url, URL: web.Listener.Addr().String(), Logger: quiet}
	for _, f := range adjust {
		f(&o)
	}
	node, err := Join(t.Context(), o)
	must(t, err)
	t.Cleanup(node.Close)
	h := &host{testNode: testNode{member{node}, new(atomic.Int64)}}
	h.Server, err = server.New(tactus.Rules{Game: quarry, Open: func(*tactus.Zone) tactus.Match { return h }}, server.Options{
		Cluster: node, Logger: quiet,
		Authenticate: func(_ context.Context, token string) (string, error) {
			if h.tokensExpired.Load() {
				return "", errors.New("expired")
			}
			return token, nil
		},
	})
	must(t, err)
	web.Config.Handler = h.Server
	web.Start()
	t.Cleanup(web.Close)
	t.Cleanup(func() { _ = h.Shutdown(t.Context()) })
	return h
}

func (h *host) dial(t *testing.T, o client.Options) (*client.Client, error) {
	c, err := client.Dial(t.Context(), h.url, quarry, o)
	if err == nil {
		t.Cleanup(c.Close)
	}
	return c, err
}

func (h *host) get(path, origin string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, h.url+path, nil)
	r.Header.Set("Origin", origin)
	h.ServeHTTP(w, r)
	return w
}

func zoneOf(c *client.Client) (zone string) {
	c.Do(func(r *tactus.Replica) { zone = r.Zone() })
	return zone
}

func refusedAs(t *testing.T, err error, code string) {
	t.Helper()
	if refusal, ok := errors.AsType[*tactus.CloseError](err); !ok || refusal.Code != code {
		t.Errorf("got %v, want a refusal with the code %s", err, code)
	}
}

func TestRoomCodesWorkFromAnyNode(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	a, b := newHost(t, url), newHost(t, url)
	acquaint(t, a.testNode, b.testNode)
	matched, err := a.CreateRoom()
	must(t, err)
	// A player makes a the busier, so the second room opens on b.
	_, err = a.dial(t, client.Options{Zone: matched, Token: "ada"})
	must(t, err)
	await.Until(t, "a has reported its player", func() (reported bool) {
		notify(a.renewNow)
		a.locked(func() { reported = a.self.Players == 1 })
		return reported
	})
	c, err := a.dial(t, client.Options{CreateRoom: true, Token: "bob"})
	must(t, err)
	if zones := b.Zones(); len(zones) != 1 {
		t.Fatalf("the lighter node has the zones %v", zones)
	}
	for code, at := range map[string][2]*host{matched: {a, b}, zoneOf(c): {b, a}} {
		owner, other := at[0], at[1]
		before := owner.Server.Stats().Joins
		_, err := other.dial(t, client.Options{Zone: strings.ToLower(code[:3] + "-" + code[3:])})
		must(t, err)
		await.Until(t, "the room's owner has the player", func() bool { return owner.Server.Stats().Joins > before })
		if _, twice := other.Zones()[code]; twice {
			t.Errorf("%s is open on both nodes", code)
		}
	}
	_, err = b.dial(t, client.Options{Zone: "2AAAAA"})
	refusedAs(t, err, "no_zone")
}

func TestAccountThatJoinsOnAnotherNodeLeavesItsFirstZone(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	var clients []*client.Client
	for _, h := range []*host{newHost(t, url), newHost(t, url)} {
		code, err := h.CreateRoom()
		must(t, err)
		c, err := h.dial(t, client.Options{Zone: code, Token: "ada"})
		must(t, err)
		clients = append(clients, c)
	}
	<-clients[0].Done()
	refusedAs(t, clients[0].Err(), "replaced")
	must(t, clients[1].Err())
}

func TestSessionResumesThroughAnyNodeWithAnExpiredToken(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	a := newHost(t, url)
	c, err := a.dial(t, client.Options{Token: "ada"})
	must(t, err)
	must(t, c.WaitSynchronised(t.Context()))
	b := newHost(t, url)
	a.tokensExpired.Store(true)
	b.tokensExpired.Store(true)
	// The saved session names a's URL; with another of the same length in its place, it starts at b.
	saved := strings.Replace(string(c.Suspend()), a.url, b.url, 1)
	_, err = b.dial(t, client.Options{Token: "ada", Saved: []byte(saved)})
	must(t, err)
	if got := b.Server.Stats().Redirects; got != 1 {
		t.Errorf("%d redirects", got)
	}
	_, err = b.dial(t, client.Options{Zone: "new"})
	refusedAs(t, err, "auth")
	await.Until(t, "only the zone, its save and the profile have claims", func() bool { return b.claims(t) == 3 })
}

func TestPageOfOneNodeMayReachAnother(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	a, b := newHost(t, url), newHost(t, url)
	if w := b.get("/tactus/info", a.url); w.Code != http.StatusOK || w.Header().Get("Access-Control-Allow-Origin") != a.url {
		t.Errorf("a node's page got %d and %v", w.Code, w.Header())
	}
	if w := b.get("/tactus/info", "https://stranger.example"); w.Code != http.StatusForbidden {
		t.Errorf("a stranger's page got %d", w.Code)
	}
}

func TestPlayersOfANodeThatIsCutOffMoveOnWithTheAbsenceApplied(t *testing.T) {
	t.Parallel()
	url, wire := natstest.Start(t), new(cable)
	a := newHost(t, url, shortLease, wire.carry)
	_, err := a.dial(t, client.Options{Token: "ada"})
	must(t, err)
	await.Until(t, "the zone has been saved", func() bool { return a.Server.Stats().Saves > 0 })
	b := newHost(t, url)
	await.Until(t, "a has heard of b", func() bool { return len(a.OtherURLs()) == 1 })
	_, err = a.dial(t, client.Options{Token: "bob"})
	must(t, err)

	wire.pull(true)
	await.Until(t, "a player has found the zone on b", func() bool { return b.Zones()["main"].Players > 0 })
	if absence := time.Duration(b.absence.Load()); absence < time.Second {
		t.Errorf("the zone was told of an absence of %v", absence)
	}
	await.Until(t, "the old owner has lost its zone, and fails its health check", func() bool {
		st := a.Server.Stats()
		return st.Zones == 0 && st.LostZones > 0 && a.get("/healthz", "").Code == http.StatusServiceUnavailable
	})
}

func TestZoneTakesNoMorePlayersThanOneCommitCanSave(t *testing.T) {
	t.Parallel()
	h := newHost(t, natstest.Start(t, func(o *natsd.Options) { o.JetStreamLimits.MaxBatchSize = lanes }))
	for i := range lanes {
		if _, err := h.dial(t, client.Options{Token: strings.Repeat("a", i+1)}); err != nil {
			// The fence and the zone take a message each.
			refusedAs(t, err, "full")
			if i != lanes-2 {
				t.Errorf("the zone took %d players", i)
			}
			return
		}
	}
	t.Error("the zone took every player")
}

func TestNodeServesOneServerAndNoOtherStore(t *testing.T) {
	t.Parallel()
	h := newHost(t, natstest.Start(t))
	rules := tactus.Rules{Game: quarry, Open: func(*tactus.Zone) tactus.Match { return h }}
	for want, o := range map[string]server.Options{
		"already has a server": {Cluster: h.Node},
		"do not go together":   {Cluster: h.Node, Store: new(store.Memory)},
	} {
		o.Authenticate = func(_ context.Context, token string) (string, error) { return token, nil }
		if _, err := server.New(rules, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
