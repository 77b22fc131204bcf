package zone

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/zone/snapshot"
)

// weights are how much the game says that entities matter, when a snapshot has no room for all.
type weights struct {
	kinds    []float64 // nil while all are 1
	entities map[state.ID]float64
}

func checkWeight(k *game.Kind, weight float64) {
	if !(weight > 0) || math.IsInf(weight, 0) {
		panic(fmt.Sprintf("tactus: the weight %v for the kind %q is not a positive number", weight, k.Name))
	}
}

// SetKindWeight weighs all the entities of a kind.
func (z *Zone) SetKindWeight(k *game.Kind, weight float64) {
	checkWeight(k, weight)
	w := &z.world.weights
	if w.kinds == nil {
		w.kinds = slices.Repeat([]float64{1}, len(z.world.tables))
	}
	w.kinds[k.IndexIn(z.world.game)] = weight
}

// SetWeight weighs one entity, on top of its kind's weight.
func (z *Zone) SetWeight(k *game.Kind, id state.ID, weight float64) {
	checkWeight(k, weight)
	w := &z.world.weights
	if weight == 1 || z.world.find(k, id) == nil {
		delete(w.entities, id)
		return
	}
	if w.entities == nil {
		w.entities = map[state.ID]float64{}
	}
	w.entities[id] = weight
}

// SetBytesPerSecond gives the player a budget in place of the zone's. Zero or less goes back to that.
func (p *Player) SetBytesPerSecond(n int) { p.bytesPerSecond = max(n, 0) }

func (z *Zone) priorityFor(p *Player) snapshot.Priority {
	return snapshot.Priority{
		X: p.area.x, Y: p.area.y, Located: p.area.located,
		KindWeights:    z.world.weights.kinds,
		EntityWeights:  z.world.weights.entities,
		BytesPerSecond: cmp.Or(p.bytesPerSecond, z.env.rules.BytesPerSecond),
	}
}

// KindBytes returns how much the zone has sent of a kind's entities.
func (z *Zone) KindBytes(k *game.Kind) uint64 { return z.env.packer.KindBytes(k.IndexIn(z.world.game)) }
