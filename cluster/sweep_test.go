package cluster

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/tactus-netcode/tactus/internal/tests/natstest"
)

// An interrupted stream ends a context as soon as it has a consumer.
type interrupted struct {
	jetstream.Stream
	cancel func()
}

func (s interrupted) CreateConsumer(ctx context.Context, config jetstream.ConsumerConfig) (jetstream.Consumer, error) {
	defer s.cancel()
	return s.Stream.CreateConsumer(ctx, config)
}

func TestScanEndsWithAContextThatEndsAsItStarts(t *testing.T) {
	t.Parallel()
	s := openStore(t, natstest.Start(t))
	ctx, cancel := context.WithCancel(t.Context())
	s.directory.handle = interrupted{s.directory.handle, cancel}
	err := s.directory.scan(ctx, []string{savesIDKey}, func(string, uint64, []byte) error { return nil })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSweepClearsMoreClaimsThanOneBatchHolds(t *testing.T) {
	t.Parallel()
	a := join(t, natstest.Start(t, natstest.NoSyncs), "a", allowLossy)
	a.granted(t, "profile/ada")
	for i := range scanBatch + 10 {
		_, err := a.directory.put(t.Context(), zoneKind+token(fmt.Sprint(i)), 0, claim{Lease: "gone"}, 0)
		must(t, err)
	}
	must(t, a.sweep(t.Context()))
	if left := a.claims(t); left != 1 {
		t.Errorf("%d claims are left, where only the node's own should be", left)
	}
}
