package savetest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/internal/handle"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/zone"
	"github.com/tactus-netcode/tactus/store"
)

type crop struct {
	X, Y, Growth float64
	Sort         string
	Water        int
	Ripe         bool
	Next         tactus.ID
	Planted      clock.WallMillis
}

var (
	field = tactus.NewGame("field")
	crops = tactus.NewKind[crop](field, "crop").Persist()
)

const newYear clock.WallMillis = 1893456000000

type fieldMatch struct{ tactus.Match }

func (fieldMatch) Wake(z *tactus.Zone, absence time.Duration) error {
	for _, c := range crops.All(z) {
		c.Growth += absence.Hours()
	}
	return nil
}

// A bench drives a zone by hand, so that the timer runs only for the zone's own goroutine.
type bench struct {
	*zone.Zone
	now  clock.Instant
	work []func(context.Context)
}

func openField(b *testing.B, s store.Store, wall clock.WallMillis) *bench {
	rules, err := zone.RulesOf(tactus.Rules{Game: field, Open: func(*tactus.Zone) tactus.Match { return fieldMatch{} }})
	if err != nil {
		b.Fatal(err)
	}
	z := new(bench)
	z.Zone = zone.New(rules, zone.Host{Name: "field", Wall: wall, Secret: func() []byte { return nil }, Saves: &zone.Saves{
		Store: s, Locks: new(keylock.Local), Wake: func() {}, Go: func(f func(context.Context)) { z.work = append(z.work, f) },
	}})
	z.Flush(0)
	z.finishWork()
	return z
}

func (z *bench) finishWork() {
	for len(z.work) > 0 {
		work := z.work[0]
		z.work = z.work[1:]
		work(context.Background())
		z.Flush(z.now)
	}
}

// save changes the world, and has the zone capture it. Flush runs no tick.
func (z *bench) save() {
	z.now = z.now.Add(time.Second)
	crops.Get(handle.Cast[tactus.Zone](z.Zone), 1).Water++
	z.Commit(nil)
	z.Flush(z.now)
}

func sown(b *testing.B, s store.Store, count int) *bench {
	z := openField(b, s, newYear)
	for i := range count {
		crops.Spawn(handle.Cast[tactus.Zone](z.Zone), crop{float64(i), 0.5, 0.25, "turnip", i % 100, i%2 == 0, tactus.ID(i), newYear})
	}
	z.save()
	z.finishWork()
	return z
}

func BenchmarkSave(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			z := sown(b, new(store.Memory), count)
			for b.Loop() {
				z.save()
				b.StopTimer()
				z.finishWork()
				b.StartTimer()
			}
			if saves := z.Stats().Saves; saves < uint64(b.N) {
				b.Fatalf("%d saves in %d rounds", saves, b.N)
			}
		})
	}
}

// frozen keeps every load at the same save.
type frozen struct{ store.Store }

func (frozen) Commit(context.Context, store.Commit) error { return nil }

// BenchmarkLoad covers all of an opening: reading, checking, decoding, Wake, and the first commit but for its write.
func BenchmarkLoad(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		s := new(store.Memory)
		sown(b, s, count)
		for _, absence := range []time.Duration{time.Second, 7 * day} {
			b.Run(fmt.Sprint(count, "/", absence), func(b *testing.B) {
				for b.Loop() {
					if z := openField(b, frozen{s}, newYear.Add(absence)); z.Timeline().Elapsed != absence || z.Stats().Entities != count {
						b.Fatalf("loaded %+v after %v", z.Stats(), z.Timeline())
					}
				}
			})
		}
	}
}
