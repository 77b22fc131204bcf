package view

import (
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
)

// Changes are the entities that are in one snapshot and not in another. They are found only on demand, so a kind that
// nobody listens to costs nothing.
type Changes struct {
	viewed, owned *state.Frame // of the snapshot that has them
	other         *state.Frame // viewed, of the one that does not

	// An entity in crossed has the cause ifCrossed, and any other has the cause otherwise.
	crossed              []uint64
	ifCrossed, otherwise scene.Why
}

func appearances(from, to scene.DecodedSnapshot) Changes {
	c := Changes{
		viewed: to.Viewed, owned: to.Owned, other: from.Viewed,
		crossed: to.Entered, ifCrossed: scene.Entered, otherwise: scene.Spawned,
	}
	if !from.Exists() {
		// What the first snapshot holds was there before the client came.
		c.other = to.Viewed.Empty()
		c.otherwise = scene.Entered
	}
	return c
}

func disappearances(from, to scene.DecodedSnapshot) Changes {
	if !from.Exists() {
		return Changes{}
	}
	return Changes{
		viewed: from.Viewed, owned: from.Owned, other: to.Viewed,
		crossed: to.Left, ifCrossed: scene.Left, otherwise: scene.Despawned,
	}
}

// Each calls f for the entities of a kind, each with its first or last state.
func (c *Changes) Each(k *game.Kind, f func(scene.Change, scene.Pose)) {
	if c.viewed == c.other {
		return
	}
	table := &c.viewed.Tables[k.Index()]
	cursor := 0
	for i, id := range table.IDs {
		_, inBoth := c.other.Tables[k.Index()].Seek(&cursor, id)
		if inBoth {
			continue
		}
		why := c.otherwise
		if contains(c.crossed, uint64(id)) {
			why = c.ifCrossed
		}
		f(scene.Change{ID: id, Why: why}, bestPose(k, id, table.Row(i), c.owned))
	}
}

// find returns an entity of the snapshot that has the changed ones.
func (c *Changes) find(k *game.Kind, id state.ID) (scene.Pose, bool) {
	if c.viewed == nil {
		return scene.Pose{}, false
	}
	viewed, ok := c.viewed.Tables[k.Index()].Find(id)
	if !ok {
		return scene.Pose{}, false
	}
	return bestPose(k, id, viewed, c.owned), true
}
