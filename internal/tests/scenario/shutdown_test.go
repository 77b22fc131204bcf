package scenario

import (
	"math"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

// A Tree's Sap can be NaN, which is counted as an error each time that the tree is captured. So the zone's count of
// errors is a count of its work.
type Tree struct {
	X   float64 `tactus:"lerp,step=0.01,axis=x"`
	Y   float64 `tactus:"lerp,step=0.01,axis=y"`
	Sap float64 `tactus:"transient"`
}

type Visits struct{ Ended int }

// A forest has 100,000 trees, of which one in a hundred counts its captures.
type forest struct {
	trees  *tactus.Kind[Tree]
	visits *tactus.Shared[Visits]
	asked  int
}

const (
	forestTrees   = 100_000
	forestCounted = forestTrees / 100
	forestSide    = 3000
)

func (f *forest) open(z *tactus.Zone) tactus.Match {
	for i := f.trees.Len(z); i < forestTrees; i++ {
		tree := Tree{X: forestSide * z.Rand().Float64(), Y: forestSide * z.Rand().Float64()}
		if i < forestCounted {
			tree.Sap = math.NaN()
		}
		f.trees.Spawn(z, tree)
	}
	f.trees.VisibleIf(z, func(*tactus.Player, tactus.ID, *Tree) bool {
		f.asked++
		return true
	})
	return f
}

func (f *forest) Join(z *tactus.Zone, p *tactus.Player) error {
	p.LookAt(forestSide*z.Rand().Float64(), forestSide*z.Rand().Float64())
	return nil
}

func (f *forest) Tick(*tactus.Zone) {}

func (f *forest) Leave(z *tactus.Zone, _ *tactus.Player) { f.visits.Get(z).Ended++ }

func TestJoinsAndAShutdownCostTheViewsAndTheLastSaveIsMade(t *testing.T) {
	const players = 900
	g := tactus.NewGame("forest")
	f := &forest{trees: tactus.NewKind[Tree](g, "tree").Persist(), visits: tactus.NewShared[Visits](g, "visits").Persist()}
	w, err := netsim.New(tactus.Rules{Game: g, Open: f.open, Settings: tactus.Settings{ViewRadius: 25, Rate: 2}}, netsim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for range players {
		w.JoinWith("", netsim.Link{}, netsim.ClientOptions{FPS: 1})
	}
	w.Run(sec)
	z := w.Zone("")
	before := z.Stats()
	// Each tick captures the world once, and all the views together are a fifth of it.
	if worlds := float64(before.StateErrors) / forestCounted; before.Connected != players || worlds > float64(before.Ticks)+1 {
		t.Fatalf("%d joins and %d ticks captured the world %.1f times", before.Connected, before.Ticks, worlds)
	}

	f.asked = 0
	w.Drain("")
	after := z.Stats()
	if worlds := float64(after.StateErrors-before.StateErrors) / forestCounted; after.Players != 0 || worlds > 1 || f.asked > forestTrees {
		t.Errorf("the shutdown left %d players, captured the world %.1f times and asked about %d trees", after.Players, worlds, f.asked)
	}
	w.Run(sec / 10)
	w.Restart(0)
	if got := f.visits.Get(w.Zone("")).Ended; got != players {
		t.Errorf("the last save has %d of %d goodbyes", got, players)
	}
}
