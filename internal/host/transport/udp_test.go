//go:build !js

package transport

import (
	"context"
	"errors"
	"net"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/wire"
)

func TestCloseWaitsForASlowPeerButNotASilentOne(t *testing.T) {
	t.Parallel()
	path := new(relay)
	slow, toSlow := pair(t, setup{kind: WebTransport})
	_, toSilent := pair(t, setup{kind: WebTransport, relay: path})
	path.set(true)
	await.Until(t, "what was on its way has come", func() bool {
		toSilent.SendDatagram(noise(wire.MaxDatagram))
		return toSilent.Stats().DroppedDatagrams > 0
	})

	toSlow.SendReliable([]byte("goodbye"))
	toSlow.Close()
	toSilent.Close()
	<-toSilent.(*wtConn).gone.Done()
	// Had it waited as long for both, the slow peer would have been cut off first.
	in := serve(slow)
	if err := within(t, in.ended); !errors.Is(err, ErrPeerClosed) || len(in.messages) != 1 {
		t.Errorf("the slow peer ended with %v after %d frames", err, len(in.messages))
	}
}

func TestSocketThatFailsIsNoLongerOffered(t *testing.T) {
	r := newRig(t, setup{})
	r.closeSocket()
	await.Until(t, "the server has noticed", r.Server.udp.Load().stopped.Load)
	if why := r.dial(t, r.url, Auto).Stats().Fallback; !errors.Is(why, errNotOffered) {
		t.Errorf("fell back because %v", why)
	}
}

func TestDialDoesNotOutlastItsContextInANameServer(t *testing.T) {
	r := newRig(t, setup{udp: UDPOptions{Public: "udp.test"}})
	ctx, cancel := context.WithCancel(t.Context())
	defer func(was *net.Resolver) { net.DefaultResolver = was }(net.DefaultResolver)
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		cancel()
		select {
		case <-t.Context().Done():
		case <-time.After(time.Second):
		}
		return nil, net.ErrClosed
	}}
	if _, err := Dial(ctx, r.url, DialOptions{Transport: WebTransport}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
