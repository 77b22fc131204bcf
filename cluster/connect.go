package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// oldestNATS is the oldest release that is known to keep a batch's conditions. Atomic batches came in 2.12, but up to
// 2.14.3 a condition on another subject can be recorded under the wrong one.
var oldestNATS = []int{2, 14, 5}

// A bus is a connection to a NATS server that has passed the checks.
type bus struct {
	Options
	conn *nats.Conn
	js   jetstream.JetStream
}

func connect(ctx context.Context, o Options) (*bus, error) {
	o, err := o.withDefaults()
	if err != nil {
		return nil, err
	}
	servers, err := withoutCredentials(o.NATS)
	if err != nil {
		return nil, err
	}
	conn, err := nats.Connect(o.NATS, append([]nats.Option{
		nats.Name("tactus " + o.Name),
		nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond), nats.IgnoreAuthErrorAbort(),
		// A server that hangs must be left well within a lease.
		nats.PingInterval(time.Second), nats.MaxPingsOutstanding(3),
		// A write that it does not take holds up everything else, the pings too.
		nats.FlusherTimeout(3 * time.Second), nats.ReconnectOnFlusherError(),
		// A write that waited out a disconnection would arrive after its caller had given up on it.
		nats.ReconnectBufSize(-1),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				o.Logger.Warn("lost the connection to NATS", "error", err)
			}
		}),
		nats.ReconnectHandler(func(c *nats.Conn) { o.Logger.Info("reconnected to NATS", "server", c.ConnectedAddr()) }),
		// After an error from the server that it does not know, the client never reconnects.
		nats.NoCallbacksAfterClientClose(), nats.ClosedHandler(func(c *nats.Conn) {
			o.Logger.Error("NATS has closed the connection for good, so restart this process", "error", c.LastError())
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			o.Logger.Error("NATS reports an error", "error", err)
		}),
	}, o.NATSOptions...)...)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to NATS at %s: %v", servers, err)
	}
	b := &bus{Options: o, conn: conn}
	b.js, err = jetstream.New(conn)
	if err == nil {
		err = b.check(ctx)
	}
	if err != nil {
		err = fmt.Errorf("NATS at %s: %w", conn.ConnectedAddr(), err)
		conn.Close()
		return nil, err
	}
	return b, nil
}

func (b *bus) check(ctx context.Context) error {
	version := make([]int, 3)
	_, _ = fmt.Sscanf(b.conn.ConnectedServerVersion(), "%d.%d.%d", &version[0], &version[1], &version[2])
	if slices.Compare(version, oldestNATS) < 0 {
		return fmt.Errorf("the server is too old: it is %s, and saves need %d.%d.%d or later",
			b.conn.ConnectedServerVersion(), oldestNATS[0], oldestNATS[1], oldestNATS[2])
	}
	return retry(ctx, func() error {
		_, err := withTimeout(ctx, readTimeout, b.js.AccountInfo)
		switch {
		case errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
			return final{errors.New("JetStream is off for this account: enable it in the account's settings")}
		case errors.Is(err, jetstream.ErrJetStreamNotEnabled):
			return final{errors.New("JetStream is off: start nats-server with --jetstream")}
		case err != nil:
			return fmt.Errorf("JetStream does not answer, as when most of its servers are down: %w", err)
		}
		return nil
	})
}
