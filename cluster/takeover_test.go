package cluster

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/tests/natstest"
)

func TestStuckZoneAndItsAccountsAreFreedForAnotherNode(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	a := newHost(t, url)
	for _, account := range []string{"ada", "bob"} {
		c, err := a.dial(t, client.Options{Token: account})
		must(t, err)
		// The zone keeps the player and the lock on its profile, and the client does not come back by itself.
		c.Suspend()
	}
	b := newHost(t, url)
	acquaint(t, b.testNode)
	await.Until(t, "a has heard of b", func() bool { return len(a.OtherURLs()) == 1 })
	lease := a.latest()
	must(t, a.Post("main", func(*tactus.Zone) { <-t.Context().Done() }))
	await.Until(t, "the zone has been given up", func() bool { return a.Server.Stats().StuckZones == 1 })
	await.Until(t, "its claims are gone", func() bool { return b.claims(t) == 0 })

	// Without this, a may open the zone again itself.
	a.member.Drain()
	_, err := b.dial(t, client.Options{Token: "ada"})
	must(t, err)
	room, err := b.CreateRoom()
	must(t, err)
	_, err = b.dial(t, client.Options{Zone: room, Token: "bob"})
	must(t, err)
	await.Until(t, "b has the zone and both accounts", func() bool { return b.Zones()["main"].Players == 1 && b.Zones()[room].Players == 1 })
	if !lease.valid() {
		t.Error("the stuck zone cost its node the lease")
	}
}

func TestReconnectLeavesADeviceInUseOnAnotherNodeAlone(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	var behind atomic.Pointer[host]
	balancer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if h := behind.Load(); h != nil {
			h.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer balancer.Close()
	a := newHost(t, url)
	behind.Store(a)
	laptop, err := client.Dial(t.Context(), balancer.URL, quarry, client.Options{Token: "ada"})
	must(t, err)
	defer laptop.Close()

	// The laptop's node goes, and the laptop knows of no other. Meanwhile the player picks up a phone.
	behind.Store(nil)
	must(t, a.Shutdown(t.Context()))
	a.Node.Close()
	b := newHost(t, url)
	room, err := b.CreateRoom()
	must(t, err)
	phone, err := b.dial(t, client.Options{Zone: room, Token: "ada"})
	must(t, err)

	// The laptop's zone must open on a node that is not the phone's.
	b.member.Drain()
	c := newHost(t, url)
	behind.Store(c)
	await.Until(t, "one device has been closed", func() bool { return laptop.Err() != nil || phone.Err() != nil })
	must(t, phone.Err())
	refusedAs(t, laptop.Err(), "replaced")
	if opened := c.Server.Stats().OpenedZones; opened == 0 {
		t.Error("the laptop did not reach the third node")
	}
	if st := b.Zones()[room]; st.Connected != 1 || st.Drops != 0 {
		t.Errorf("the phone's room has %d connected, after %d drops", st.Connected, st.Drops)
	}
}
