package predict

import (
	"slices"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
)

// maxEffects bounds the predicted events, and the predicted spawns, that wait for the server. Past it an effect is not
// predicted, and shows when the server's arrives.
const maxEffects = 1024

// bodies are all the entities that prediction has a part in drawing.
type bodies struct {
	all  []*body // oldest first
	byID map[state.ID]*body
	// aliases are IDs that the last replay gave to spawns which then turned out to have an older one.
	aliases []state.ID

	// provisional are the spawns whose ID the server has not given yet. fresh are the bodies that have been spawned since
	// they were last matched against those, by a prediction or by the server.
	provisional, fresh []*body
	lastProvisional    state.ID
}

func newBodies() bodies {
	return bodies{byID: map[state.ID]*body{}, lastProvisional: state.FirstProvisionalID}
}

func (all *bodies) find(id state.ID) *body { return all.byID[id] }

func (all *bodies) add(b *body) {
	all.all = append(all.all, b)
	all.byID[b.id] = b
}

// addProvisional returns a new body for a predicted spawn, or nil if there are too many.
func (all *bodies) addProvisional(k *game.Kind) *body {
	if len(all.provisional) >= maxEffects {
		return nil
	}
	all.lastProvisional++
	b := newBody(k, all.lastProvisional, scene.Predicted)
	all.add(b)
	all.provisional = append(all.provisional, b)
	all.fresh = append(all.fresh, b)
	return b
}

// drop has the next sweep forget a body.
func (all *bodies) drop(b *body) {
	b.role = dropped
	if all.byID[b.id] == b {
		delete(all.byID, b.id)
	}
}

// sweep forgets the bodies that are dropped, and the provisional spawns that are settled.
func (all *bodies) sweep() {
	all.all = slices.DeleteFunc(all.all, func(b *body) bool { return b.role == dropped })
	all.provisional = slices.DeleteFunc(all.provisional, func(b *body) bool { return b.role > coasting || !b.id.IsProvisional() })
}

func (all *bodies) beginReplay() {
	for _, id := range all.aliases {
		delete(all.byID, id)
	}
	all.aliases = all.aliases[:0]
	for _, b := range all.all {
		b.beginReplay()
	}
}
