package drift_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/bench/internal/drift"
	"github.com/tactus-netcode/tactus/netsim"
)

// BenchmarkLinks plays one room for two virtual minutes on links that loopback cannot show. It does not measure speed.
func BenchmarkLinks(b *testing.B) {
	for _, name := range []string{"lan", "mobile"} {
		for _, transport := range []string{"webtransport", "websocket"} {
			b.Run(name+"/"+transport, func(b *testing.B) {
				for b.Loop() {
					playRoom(b, name, netsim.ClientOptions{Transport: transport})
				}
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}

func playRoom(b *testing.B, linkName string, o netsim.ClientOptions) {
	const length = 2 * time.Minute
	game, random := drift.New(drift.Field{Side: drift.Side}), rand.New(rand.NewPCG(1, 1))
	link, err := netsim.Named(linkName)
	if err != nil {
		b.Fatal(err)
	}
	world, err := netsim.New(game.Rules, netsim.Options{Seed: 1})
	if err != nil {
		b.Fatal(err)
	}
	var clients []*netsim.Client
	for range rooms.players {
		c, frames := world.JoinWith("", link, o), 0
		c.OnFrame(func(r *tactus.Replica) {
			frames++
			if frames%30 == 0 {
				_ = game.Helm.Set(r, drift.Stick{Turn: int8(math.Round(2*random.Float64() - 1)), Boost: random.IntN(2) == 0})
			}
		})
		clients = append(clients, c)
	}
	world.Run(length)
	mean := func(unit string, of func(*netsim.Client) float64) {
		sum := 0.0
		for _, c := range clients {
			sum += of(c)
		}
		b.ReportMetric(sum/float64(len(clients)), unit)
	}
	mean("view-delay-ms", func(c *netsim.Client) float64 { return 1000 * c.Report().ViewDelay.Seconds() })
	mean("bad-frames-%", func(c *netsim.Client) float64 { return 100 * c.Report().BadFrames })
	mean("late-inputs-%", func(c *netsim.Client) float64 { return 100 * c.Report().LateInputs })
	mean("kB-down/s", func(c *netsim.Client) float64 { return float64(c.Stats().BytesIn) / 1000 / length.Seconds() })
}
