package cluster

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// readTimeout is short, since a stream with no leader leaves a read unanswered.
	readTimeout = 3 * time.Second
	// writeTimeout waits for a busy disk, which a repeat would only make busier. With no leader a write fails at once.
	writeTimeout = 5 * time.Second
	// patience is how long a failing operation is tried again: time for two elections in NATS.
	patience   = 25 * time.Second
	firstPause = 2 * time.Millisecond
	lastPause  = 250 * time.Millisecond
)

// A final error is one that trying again cannot mend.
type final struct{ error }

// retry calls try until it succeeds, fails finally or has used up the patience.
func retry(ctx context.Context, try func() error) error {
	start := time.Now()
	for pause := firstPause; ctx.Err() == nil; pause = min(2*pause, lastPause) {
		err := try()
		if end, ok := errors.AsType[final](err); ok {
			return end.error
		}
		if err == nil || errors.Is(err, nats.ErrConnectionClosed) || time.Since(start) > patience {
			return err
		}
		sleep(ctx, pause/2+rand.N(pause))
	}
	return ctx.Err()
}

// sleep waits for d or until ctx ends, and reports whether ctx is still live.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

func withTimeout[T any](ctx context.Context, d time.Duration, request func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, d)
	defer cancel()
	return request(ctx)
}
