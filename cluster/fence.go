package cluster

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// fenceSubject is in the stream of saves, and is followed by a lease's ID and a lane.
	fenceSubject = "fence."
	// lanes is how many commits a node has in flight. NATS lets one write at a time depend on a subject, so each lane
	// has its own.
	lanes = 8
	// tombstoneTTL is how long NATS keeps the message that marks a removal. Nothing depends on the mark.
	tombstoneTTL = time.Minute
)

var errFenced = errors.New("cluster: the store has fenced this node out")

// A fence keeps a lease that has ended from committing. Each lane is a message in the stream of saves, whose sequence is
// a fencing token: a commit succeeds only while that message is the newest of its subject. No sequence comes twice, so
// once the message is replaced the lease never commits again, whatever its node believes about the time.
//
// The channel holds the lanes that no commit is using.
type fence chan condition

func laneOf(leaseID string, i int) string {
	return fenceSubject + token(leaseID) + "." + strconv.Itoa(i)
}

// newFence writes a lease's lanes. It also returns the first, for checkFence.
func (s *Store) newFence(ctx context.Context, leaseID string) (fence, condition, error) {
	msgs := make([]*nats.Msg, lanes)
	for i := range msgs {
		msgs[i] = s.saves.message(laneOf(leaseID, i), nil)
	}
	first, err := s.saves.write(ctx, msgs...)
	if err != nil {
		return nil, condition{}, err
	}
	f := make(fence, lanes)
	for i := range lanes {
		f <- condition{laneOf(leaseID, i), first + uint64(i)}
	}
	return f, condition{laneOf(leaseID, 0), first}, nil
}

// fenceOut refuses each later commit under a lease, for all its zones and profiles at once.
func (s *Store) fenceOut(ctx context.Context, leaseID string) error {
	msgs := make([]*nats.Msg, lanes)
	for i := range msgs {
		msgs[i] = expiring(tombstoneTTL, s.saves.message(laneOf(leaseID, i), nil))
	}
	_, err := s.saves.write(ctx, msgs...)
	return err
}

// checkFence makes one attempt to check that a lane still takes commits. It does not once the stream has been emptied,
// or restored from a backup that is older than the lane.
func (s *Store) checkFence(ctx context.Context, lane condition) error {
	msg, err := s.last(ctx, lane.subject)
	if err != nil || msg.Sequence == lane.sequence {
		return err
	}
	if err := s.checkIntact(ctx); err != nil {
		return err
	}
	if err := s.confirm(ctx, condition{lane.subject, msg.Sequence}); err != nil {
		return err
	}
	return final{errFenced}
}

// fenceChanged tells a commit that was fenced out from one that only met another write.
func (s *Store) fenceChanged(ctx context.Context, fences []condition) bool {
	for _, f := range fences {
		if msg, err := s.saves.last(ctx, f.subject); err == nil && msg.Sequence != f.sequence {
			return true
		}
	}
	return false
}
