package snapshot

import (
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// maxCrossings bounds the entities that a snapshot names as having entered or left. The rest read as spawned or despawned.
const maxCrossings = 4096

// crossings are the entities that have passed into or out of the area of interest since the baseline.
type crossings struct {
	list []crossing
	// newestEntity was the zone's when the client was last up to date. A newer one has spawned, and not entered.
	newestEntity state.ID
	// places finds an entity in the list, while new crossings are noted.
	places map[state.ID]int
}

type crossing struct {
	entity   state.ID
	entered  bool
	snapshot clock.SnapshotID
	// again says that it has crossed before, so the baseline may still have it.
	again bool
}

// note adds what has come into or gone out of sight since the last snapshot. Of an entity's crossings only the newest counts.
func (c *crossings) note(id clock.SnapshotID, v *View, last state.Sight) {
	indexed := false
	v.Sight.Crossings(last, c.newestEntity, func(entity state.ID, entered bool) {
		if !indexed {
			c.index()
			indexed = true
		}
		next := crossing{entity: entity, entered: entered, snapshot: id}
		if i, listed := c.places[entity]; listed {
			next.again = true
			c.list[i] = next
		} else if len(c.list) < maxCrossings {
			c.list = append(c.list, next)
		}
	})
}

func (c *crossings) index() {
	if c.places == nil {
		c.places = map[state.ID]int{}
	}
	clear(c.places)
	for i, older := range c.list {
		c.places[older.entity] = i
	}
}

func (c *crossings) acknowledge(decoded clock.SnapshotID) {
	c.list = slices.DeleteFunc(c.list, func(c crossing) bool { return c.snapshot <= decoded })
}

// write leaves out those that have entered unless the snapshot is whole. A partial table marks each as it sends it,
// but it cannot mark one that is coded against the baseline.
func (c *crossings) write(snapshot *wire.Snapshot, whole bool) {
	for _, crossed := range c.list {
		switch {
		case !crossed.entered:
			snapshot.Left = append(snapshot.Left, uint64(crossed.entity))
		case whole || crossed.again:
			snapshot.Entered = append(snapshot.Entered, uint64(crossed.entity))
		}
	}
}
