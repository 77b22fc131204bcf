package saver

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/save"
	"github.com/tactus-netcode/tactus/store"
)

// A disk is a store that can fail, and that remembers each attempt at a commit.
type disk struct {
	store.Memory
	locks    keylock.Local
	fail     error
	attempts []string
	nonces   int
}

func (d *disk) Commit(ctx context.Context, c store.Commit) error {
	attempt := c.ID + ":"
	for _, w := range c.Writes {
		attempt += " " + w.Key
	}
	d.attempts = append(d.attempts, attempt)
	if d.fail != nil {
		return d.fail
	}
	return d.Memory.Commit(ctx, c)
}

// A rig is a saver with no zone around it. The store answers only when the test lets it.
type rig struct {
	*Saver
	t     *testing.T
	disk  *disk
	now   clock.Instant
	calls []func(context.Context)
}

func newRig(t *testing.T, d *disk) *rig {
	r := &rig{t: t, disk: d}
	r.Saver = New(Options{Store: d, Locks: &d.locks, Wake: func() {}, Go: func(work func(context.Context)) { r.calls = append(r.calls, work) }}, 0)
	return r
}

// next lets the store work until there is an event. It is not ok if none comes.
func (r *rig) next() (Event, bool) {
	for {
		event, ok := r.Poll(r.now)
		if ok || len(r.calls) == 0 {
			return event, ok
		}
		call := r.calls[0]
		r.calls = r.calls[1:]
		call(r.t.Context())
	}
}

func (r *rig) want(kind EventKind) Event {
	r.t.Helper()
	event, ok := r.next()
	if !ok || event.Kind != kind {
		r.t.Fatalf("got %+v (%v), want an event of kind %d", event, ok, kind)
	}
	return event
}

func (r *rig) load(name string) *Key {
	r.t.Helper()
	key := r.Lock(name, LockOptions{})
	r.want(Loaded)
	return key
}

func (r *rig) commit(main Value, others ...Value) {
	r.Commit(r.now, Batch{Main: main, Others: others, Nonce: func() []byte {
		r.disk.nonces++
		return []byte{byte(r.disk.nonces)}
	}})
}

func value(k *Key, text string) Value { return Value{Key: k, Bytes: []byte(text)} }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestOnlyWhatHasChangedIsWrittenAndTheMainValueLeads(t *testing.T) {
	r := newRig(t, new(disk))
	world, ada, bob := r.load("world"), r.load("ada"), r.load("bob")
	for i, step := range []struct {
		ada     string
		after   time.Duration
		written int
	}{{"a", 0, 3}, {"a", time.Minute, 0}, {"b", time.Minute, 2}, {"b", 10 * time.Minute, 1}} {
		r.now = r.now.Add(step.after)
		r.commit(value(world, "w"), value(ada, step.ada), value(bob, "x"))
		equal(t, fmt.Sprint("keys written by commit ", i), r.want(Committed).Written, step.written)
	}
	equal(t, "commits", strings.Join(r.disk.attempts, ", "), "01-0: world ada bob, 02-2: world ada, 03-2: world")
	record, _ := r.disk.Load(t.Context(), "ada")
	contents, _ := save.Decode(record.Value)
	equal(t, "what is stored", string(contents.Game), "b")
}

func TestAFailedCommitIsRepeatedUnchangedAndLaterRequestsShareTheNext(t *testing.T) {
	r := newRig(t, new(disk))
	world := r.load("world")
	equal(t, "when a commit is due unasked", r.Deadline(), clock.Instant(DefaultEvery))
	r.Request(func(error) {})
	equal(t, "and when asked for", r.Deadline(), r.now)
	r.disk.fail = errors.New("full")
	r.commit(value(world, "w"))
	for _, wait := range []time.Duration{firstRetry, 2 * firstRetry} {
		r.Request(func(error) {})
		r.want(Retrying)
		equal(t, "the wait", r.Deadline().Sub(r.now), wait)
		r.now = r.Deadline()
		r.Retry(r.now)
	}
	r.disk.fail = nil
	equal(t, "callbacks", len(r.want(Committed).Callbacks), 1)
	equal(t, "those that wait for the next", r.Requests(), 2)
	equal(t, "attempts", strings.Join(r.disk.attempts, ", "), "01-0: world, 01-0: world, 01-0: world")
}

func TestAConflictLosesEveryCallback(t *testing.T) {
	r := newRig(t, new(disk))
	world := r.load("world")
	if err := r.disk.Memory.Commit(t.Context(), store.NewCommit(store.Write{Key: "world", Value: []byte("another's")})); err != nil {
		t.Fatal(err)
	}
	r.Request(func(error) {})
	r.commit(value(world, "w"))
	r.Request(func(error) {})
	lost := r.want(Lost)
	equal(t, "a conflict", errors.Is(lost.Err, store.ErrConflict), true)
	equal(t, "callbacks", len(lost.Callbacks), 2)
	equal(t, "busy", r.Busy(), false)
}

func TestAKeyPassesToTheNextOwnerWithItsLastCommit(t *testing.T) {
	d := new(disk)
	first, second := newRig(t, d), newRig(t, d)
	key := first.load("ada")
	polite := second.Lock("ada", LockOptions{Polite: true})
	equal(t, "a polite lock is refused", errors.Is(second.want(Unreadable).Err, keylock.ErrInUse), true)
	polite.Release()

	second.Lock("ada", LockOptions{})
	equal(t, "the key that is wanted", first.want(Wanted).Key, key)
	first.commit(Value{}, value(key, "gold"))
	first.want(Committed)
	_, early := second.next()
	equal(t, "it is read before its release", early, false)
	key.Release()
	contents, _ := save.Decode(second.want(Loaded).Value)
	equal(t, "what the next owner reads", string(contents.Game), "gold")
}

func TestAReservationEndsOnceHoweverTheKeyFares(t *testing.T) {
	for name, test := range map[string]struct {
		play func(*rig, *Key)
		want string
	}{
		"written": {func(r *rig, k *Key) {
			r.want(Loaded)
			r.commit(value(k, "w"))
			r.want(Committed)
		}, "[true]"},
		"released unwritten": {func(r *rig, _ *Key) { r.want(Loaded) }, "[false]"},
		"released while it is read": {func(r *rig, k *Key) {
			r.Poll(0)
			k.Release()
			_, heard := r.next()
			equal(t, "anything is heard of it", heard, false)
		}, "[false]"},
	} {
		r := newRig(t, new(disk))
		var ends []bool
		key := r.Lock("world", LockOptions{Reserve: func(context.Context) (func(bool), error) {
			return func(used bool) { ends = append(ends, used) }, nil
		}})
		test.play(r, key)
		key.Release()
		equal(t, name, fmt.Sprint(ends), test.want)
	}
}

func TestWaitingCallbacksAreBounded(t *testing.T) {
	r := newRig(t, new(disk))
	for range MaxCallbacks {
		r.Request(func(error) {})
	}
	equal(t, "one more is taken", r.Request(func(error) {}), false)
	equal(t, "a request with none is", r.Request(nil), true)
}
