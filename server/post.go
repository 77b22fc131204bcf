package server

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/internal/handle"
)

// ErrNoZone says that no zone of that name is open.
var ErrNoZone = errors.New("no such zone is open")

// Post is [tactus.Zone.Post] for the open zone of that name, and returns without waiting. The error is [ErrNoZone], or
// says that the zone is over [Limits.InboxBytes]. To learn that f has run, use [Server.Call].
func (s *Server) Post(zone string, f func(*tactus.Zone)) error {
	_, err := s.post(zone, f)
	return err
}

// Call is [Server.Post], and then waits until f has returned. It must not be called from a zone's own code.
//
// After an error f has not run, and never will. The exception is an error that matches [tactus.ErrOutcomeUnknown]: f
// began, and then panicked or got stuck. ctx bounds only the wait for f to begin.
func (s *Server) Call(ctx context.Context, zone string, f func(*tactus.Zone)) error {
	// Whoever sets decided first, the zone or the caller who gives up, decides whether f runs.
	var decided atomic.Bool
	returned := make(chan struct{})
	z, err := s.post(zone, func(z *tactus.Zone) {
		if decided.CompareAndSwap(false, true) {
			f(z)
			close(returned)
		}
	})
	if err != nil {
		return err
	}
	select {
	case <-returned:
	case <-ctx.Done():
		err = ctx.Err()
	case <-z.done:
		err = fmt.Errorf("%w: %q: %s", ErrNoZone, zone, z.ended.Reason)
	}
	if decided.CompareAndSwap(false, true) {
		return err
	}
	select {
	case <-returned:
	case <-z.done:
	}
	// The zone may also have ended in good order, just after f.
	select {
	case <-returned:
		return nil
	default:
		return fmt.Errorf("%w: the zone %q ended during the call: %s", tactus.ErrOutcomeUnknown, zone, z.ended.Reason)
	}
}

func (s *Server) post(zone string, f func(*tactus.Zone)) (*zoneRunner, error) {
	z := s.findTyped(zone)
	switch {
	case z == nil:
		return nil, fmt.Errorf("%w: %q", ErrNoZone, zone)
	case z.inbox.full():
		s.count(func(st *Stats) { st.InboxOverflows++ })
		return nil, fmt.Errorf("the zone %q is not keeping up: its inbox is full", z.name)
	}
	err := z.posts.Add(func() { f(handle.Cast[tactus.Zone](z.core)) })
	if err != nil {
		return nil, fmt.Errorf("%w: %q: %w", ErrNoZone, zone, err)
	}
	return z, nil
}
