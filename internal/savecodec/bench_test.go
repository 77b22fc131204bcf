package savecodec

import (
	"fmt"
	"testing"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
)

type crop struct {
	X, Y, Growth float64
	Sort         string
	Water        int
	Ripe         bool
	Owner        ref
	Planted      clock.WallMillis
	Yield        []uint16
}

type chest struct {
	X, Y  float64
	Items map[string]int
}

func BenchmarkCrops(b *testing.B) {
	benchmark(b, func(i int) *crop {
		return &crop{float64(i), 0.5, 0.25, "turnip", i % 100, i%2 == 0, ref(i), 1772442000000, []uint16{1, 2, 300}}
	})
}

func BenchmarkChestsWithMaps(b *testing.B) {
	benchmark(b, func(i int) *chest { return &chest{float64(i), 0.5, map[string]int{"hat": 1, "key": 2, "seed": i}} })
}

func benchmark[T any](b *testing.B, build func(int) *T) {
	typ := declare[T](b)
	for _, count := range []int{10_000, 100_000} {
		entities := make([]*T, count)
		for i := range entities {
			entities[i] = build(i)
		}
		var w Writer
		save := func() []byte {
			w.Begin(1, uint64(count), nil)
			w.Kind("kind", typ)
			for id, e := range entities {
				w.Entity(uint64(id), unsafe.Pointer(e))
			}
			return w.End()
		}
		data, schema := save(), Schema{Version: 1, Kinds: map[string]*Type{"kind": typ}}
		b.Run(fmt.Sprint("save-", count), func(b *testing.B) {
			for b.Loop() {
				save()
			}
			b.ReportMetric(float64(len(data))/float64(count), "B/entity")
		})
		b.Run(fmt.Sprint("load-", count), func(b *testing.B) {
			for b.Loop() {
				if _, err := schema.Load(data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkCropsWithACarriedField(b *testing.B) {
	const count = 10_000
	type wild struct {
		crop
		Weeds int
	}
	var w Writer
	w.Begin(0, count, nil)
	w.Kind("kind", declare[wild](b))
	for id := range uint64(count) {
		w.Entity(id, unsafe.Pointer(&wild{crop{Sort: "turnip", Yield: []uint16{1, 2, 300}}, 1}))
	}
	schema := Schema{Kinds: map[string]*Type{"kind": declare[crop](b)}}
	z, err := schema.Load(w.End())
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		resave(schema, z)
	}
}
