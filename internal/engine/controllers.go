package engine

import (
	"fmt"

	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/internal/state"
)

// controlRecord remembers who last controlled each persistent entity.
type controlRecord struct {
	last savecodec.Controllers
	// What a player takes control of during its Join counts only once Join has let it in.
	joining *Player
	pending []*entity
}

// noteControl hears that a player has taken control of an entity.
func (z *Zone) noteControl(p *Player, e *entity) {
	c := &z.saved.control
	switch {
	case e.kind.saved == nil || e.value == nil:
	case p == c.joining:
		c.pending = append(c.pending, e)
	default:
		c.last.Set(e.kind.Name, p.who.Account, uint64(e.id))
		c.last.Sweep(z.despawned)
	}
}

// deferControl runs the game's Join, so that one that refuses leaves every account with the entity that it had.
func (z *Zone) deferControl(p *Player, join func(*Player) error) error {
	c := &z.saved.control
	c.joining = p
	err := join(p)
	taken := c.pending
	c.joining = nil
	c.pending = nil
	if err != nil {
		return err
	}
	for _, e := range taken {
		z.noteControl(p, e)
	}
	return nil
}

// despawned reports whether an entity is gone. One of a kind that is only carried along never is.
func (z *Zone) despawned(kind string, id uint64) bool {
	for _, k := range z.rules.Game.kinds {
		if k.Name == kind && k.saved != nil && k.Mode != state.Shared {
			return z.find(k, state.ID(id)) == nil
		}
	}
	return false
}

// LastControlled returns the entity of a persistent kind that the player's account last controlled, or zero.
func (p *Player) LastControlled(k *Kind) state.ID {
	if k.saved == nil {
		panic(fmt.Sprintf("tactus: LastControlled needs a persistent kind, and %q is not one", k.Name))
	}
	c := &p.zone.saved.control
	id := state.ID(c.last.Find(k.Name, p.who.Account))
	if p == c.joining && p.who.Account != "" {
		for _, e := range c.pending {
			if e.kind == k && e.value != nil {
				id = e.id
			}
		}
	}
	if p.zone.find(k, id) == nil {
		return 0
	}
	return id
}
