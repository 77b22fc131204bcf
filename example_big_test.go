package tactus_test

import (
	"fmt"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

type Spot struct {
	X float64 `tactus:"lerp,step=0.01,axis=x"`
	Y float64 `tactus:"lerp,step=0.01,axis=y"`
}

var (
	plains = tactus.NewGame("plains")
	sheep  = tactus.NewKind[Spot](plains, "sheep")
	wolves = tactus.NewKind[Spot](plains, "wolf")
	towers = tactus.NewKind[Spot](plains, "tower")
)

type pasture struct {
	leader  tactus.ID
	watcher *tactus.Player
}

func (m *pasture) open(z *tactus.Zone) tactus.Match {
	for range 5000 {
		sheep.Spawn(z, Spot{X: 100 * z.Rand().Float64(), Y: 100 * z.Rand().Float64()})
	}
	towers.Spawn(z, Spot{X: 900})
	m.leader = wolves.Spawn(z, Spot{X: 50, Y: 50})

	wolves.SetWeight(z, 4)
	wolves.SetWeightOf(z, m.leader, 2) // 8 in all
	towers.SetViewRadius(z, 1000)
	return m
}

func (m *pasture) Join(_ *tactus.Zone, p *tactus.Player) error {
	m.watcher = p
	p.FollowEntity(m.leader)
	p.SetBytesPerSecond(16_000)
	return nil
}

func (m *pasture) Tick(z *tactus.Zone) {
	for _, s := range sheep.All(z) {
		s.X += 0.1 * (z.Rand().Float64() - 0.5)
	}
}

// A spectator follows a wolf through more sheep than its budget has room for.
func Example_bigWorld() {
	m := &pasture{}
	settings := tactus.Settings{ViewRadius: 100, BytesPerSecond: 32_000}
	w, err := netsim.New(tactus.Rules{Game: plains, Settings: settings, Open: m.open}, netsim.Options{})
	if err != nil {
		panic(err)
	}
	thin, err := netsim.Named("thin")
	if err != nil {
		panic(err)
	}
	r := w.Join("ada", thin).Replica()
	r.OnLoaded(func() {
		fmt.Println("loaded:", r.Loaded())
	})
	w.Run(10 * time.Second)

	for _, tower := range towers.View(r) {
		fmt.Println("a tower at", tower.X)
	}
	fmt.Println("some entities wait:", m.watcher.Stats().Deferred > 0)
	// Output:
	// loaded: 1
	// a tower at 900
	// some entities wait: true
}
