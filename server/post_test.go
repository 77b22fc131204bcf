package server_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/server"
)

func (r *rig) room() string {
	code, err := r.CreateRoom()
	if err != nil {
		r.t.Fatal(err)
	}
	return code
}

// hold keeps a zone busy until release is called, and then has it run f.
func (r *rig) hold(zone string, f func(*tactus.Zone)) (release func()) {
	held, released := make(chan bool, 1), make(chan struct{})
	err := r.Post(zone, func(z *tactus.Zone) {
		held <- true
		<-released
		f(z)
	})
	if err != nil {
		r.t.Fatal(err)
	}
	receive(r.t, held)
	return func() { close(released) }
}

func TestAPostThatRacesWithClosingRunsOrFails(t *testing.T) {
	t.Parallel()
	r := start(t, rules, server.Options{})
	for range 20 {
		code := r.room()
		var accepted, ran atomic.Int64
		var posters sync.WaitGroup
		for range 4 {
			posters.Go(func() {
				for range 500 {
					err := r.Post(code, func(z *tactus.Zone) {
						if ran.Add(1) == 50 {
							z.Close("over")
						}
					})
					if err == nil {
						accepted.Add(1)
					} else if !errors.Is(err, server.ErrNoZone) {
						t.Error(err)
					}
				}
			})
		}
		posters.Wait()
		r.counts("the zone to close", func(s server.Stats) bool { return s.Zones == 0 })
		if ran.Load() != accepted.Load() {
			t.Fatalf("%d posts were accepted, and %d ran", accepted.Load(), ran.Load())
		}
	}
}

func TestCallSaysWhetherItsFunctionRan(t *testing.T) {
	t.Parallel()
	r := start(t, rules, server.Options{})
	code := r.room()
	mustNotRun := func(*tactus.Zone) { t.Error("a function ran although its call failed") }

	release := r.hold(code, func(*tactus.Zone) {})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	err := r.Call(cancelled, code, mustNotRun)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("a call that was given up: %v", err)
	}
	release()

	var name string
	err = r.Call(t.Context(), code, func(z *tactus.Zone) {
		name = z.Name()
		z.Close("over")
	})
	if err != nil || name != code {
		t.Errorf("a call that closes its zone found %q: %v", name, err)
	}
	err = r.Call(t.Context(), r.room(), func(*tactus.Zone) { panic("boom") })
	if !errors.Is(err, tactus.ErrOutcomeUnknown) {
		t.Errorf("a call that panics: %v", err)
	}
}

func TestPostsThatAFailedZoneNeverRanAreReported(t *testing.T) {
	t.Parallel()
	r := start(t, rules, server.Options{})
	code := r.room()
	mustNotRun := func(*tactus.Zone) { t.Error("a function ran after the panic") }
	release := r.hold(code, func(*tactus.Zone) { panic("boom") })
	if err := r.Post(code, mustNotRun); err != nil {
		t.Fatal(err)
	}
	result := make(chan error, 1)
	go func() { result <- r.Call(t.Context(), code, mustNotRun) }()
	release()
	if err := receive(t, result); !errors.Is(err, server.ErrNoZone) {
		t.Errorf("a call behind the panic: %v", err)
	}
	await.Until(t, "the loss in the log", func() bool { return strings.Contains(r.log.String(), "posted functions never ran") })
}
