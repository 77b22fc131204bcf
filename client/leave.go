package client

import (
	"context"
	"sync"

	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// leave ends a session over a connection of its own. If that fails, the session times out.
func (c *Client) leave(l *replica.Leave) {
	ctx, cancel := context.WithTimeout(context.Background(), replica.LeaveTimeout)
	defer cancel()
	for {
		answer := c.exchange(ctx, l.URL, l.Hello())
		redirected := l.Follow(answer)
		if !redirected {
			return
		}
	}
}

// exchange sends one envelope, and returns the server's answer if there is one. It does not close sooner, since a
// server drops the hello of a connection that has ended.
func (c *Client) exchange(ctx context.Context, url string, envelope []byte) (answer []byte) {
	// There is one attempt, so it takes the transport that fails least.
	conn, err := c.dial(ctx, url, c.options.choosesTransport())
	if err != nil {
		return nil
	}
	conn = c.capture.Wrap(conn, wire.FromClient)
	defer context.AfterFunc(ctx, conn.Close)()
	conn.SendReliable(envelope)
	_ = conn.Serve(func(b []byte, reliable bool) {
		if reliable && len(b) > 0 {
			answer = append(answer, b...)
			conn.Close()
		}
	})
	return answer
}

// cancelled has the Dials that were cancelled, and whose connections are still closing. A later Dial to the same game
// waits for them, so that an abandoned hello cannot arrive after its own, and take its account or the last seat.
var cancelled sync.Map // from *Client to struct{}

// abandon closes a client whose Dial has failed, without waiting for the network. A saved session is kept, since the
// caller still holds it.
func (c *Client) abandon() {
	if len(c.options.Saved) > 0 {
		c.end(func() { c.core.Suspend() })
	} else {
		c.end(c.core.Close)
	}
	cancelled.Store(c, struct{}{})
	context.AfterFunc(c.released, func() { cancelled.Delete(c) })
}

// awaitCancelled waits for the cancelled Dials to an address, within a bound.
func awaitCancelled(ctx context.Context, address string) {
	ctx, cancel := context.WithTimeout(ctx, transport.CloseTimeout)
	defer cancel()
	for key := range cancelled.Range {
		if c := key.(*Client); c.address == address {
			select {
			case <-c.released.Done():
			case <-ctx.Done():
			}
		}
	}
}
