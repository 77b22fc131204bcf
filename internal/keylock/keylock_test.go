package keylock

import (
	"errors"
	"slices"
	"testing"
)

// A story is one key of a table, and what its holders have heard.
type story struct {
	*testing.T
	table Local
	inUse map[string]bool
	heard []string
}

func newStory(t *testing.T) *story { return &story{T: t, inUse: map[string]bool{}} }

const (
	insisting = false
	polite    = true
)

func (s *story) request(name string, polite bool) (release func()) {
	return s.table.Acquire("key", Holder{
		Granted: func() { s.heard = append(s.heard, name+" granted") },
		Wanted:  func() { s.heard = append(s.heard, name+" wanted") },
		Lost: func(err error) {
			if !errors.Is(err, ErrInUse) {
				s.Errorf("%s was lost with %v", name, err)
			}
			s.heard = append(s.heard, name+" refused")
		},
		InUse:  func() bool { return s.inUse[name] },
		Polite: polite,
	})
}

// hears checks what has been heard since the last call.
func (s *story) hears(want ...string) {
	s.Helper()
	if !slices.Equal(s.heard, want) {
		s.Fatalf("heard %q, want %q", s.heard, want)
	}
	s.heard = nil
}

func TestRequestsAreGrantedInOrder(t *testing.T) {
	s := newStory(t)
	a, b, c, d := s.request("a", insisting), s.request("b", insisting), s.request("c", insisting), s.request("d", insisting)
	s.hears("a granted", "a wanted", "a wanted", "a wanted")
	b()
	s.hears()
	a()
	s.hears("c granted", "c wanted")
	c()
	s.hears("d granted")
	d()
	if len(s.table.queues) != 0 {
		t.Errorf("the table keeps %v", s.table.queues)
	}
}

func TestPoliteRequestIsRefusedBehindAnyRequestInUse(t *testing.T) {
	for _, user := range []string{"holder", "waiter"} {
		s := newStory(t)
		s.request("holder", insisting)
		s.request("waiter", insisting)
		s.hears("holder granted", "holder wanted")
		s.inUse[user] = true
		s.request("late", polite)()
		s.hears("late refused")
		if !s.table.InUse("key") || s.table.InUse("other") {
			t.Error("InUse names the wrong key")
		}
	}
}

func TestPoliteRequestWaitsItsTurnInSilence(t *testing.T) {
	s := newStory(t)
	a := s.request("a", polite)
	b := s.request("b", polite)
	s.request("c", polite)
	s.hears("a granted")
	a()
	s.hears("b granted")
	s.request("d", insisting)
	s.hears("b wanted")
	b()
	s.hears("c granted", "c wanted")
}

func TestPoliteRequestIsRefusedWhenTheKeyGoesToAHolderInUse(t *testing.T) {
	s := newStory(t)
	a, b, c := s.request("a", insisting), s.request("b", insisting), s.request("c", polite)
	s.hears("a granted", "a wanted")
	s.inUse["b"] = true
	a()
	s.hears("b granted", "c refused")
	b()
	c()
	s.hears()
}
