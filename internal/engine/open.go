package engine

import (
	"fmt"

	"github.com/tactus-netcode/tactus/save"
)

// openOn calls the game's Open on a saved world, or on a new one if value is empty.
func (z *Zone) openOn(value []byte) error {
	defer z.contain()
	if len(value) == 0 {
		z.openGame()
		return nil
	}
	return new(save.Timeline).Load(value, z.saveStamp(), func(c save.Candidate) error {
		w, saved, err := z.rules.decodeWorld(c.Game)
		if err != nil {
			return err
		}
		z.world = w
		z.timeline = c.Timeline
		z.loaded = true
		z.loadedVersion = saved.Version
		z.saved = savedWorld{carried: saved.Carried, control: controlRecord{last: saved.Controllers}}
		z.openGame()
		if z.hooks.Wake != nil {
			if err := z.hooks.Wake(c.Absence); err != nil {
				return err
			}
		}
		z.notify(WorldLoaded, nil, fmt.Sprintf("after an absence of %v", c.Absence))
		z.warnOfCarried(ZoneKey+z.host.Name, saved.Carried)
		return nil
	})
}

// openGame calls the game's Open, and installs its hooks.
func (z *Zone) openGame() {
	z.hooks = z.rules.Open(z)
	if join := z.hooks.Join; join != nil {
		z.hooks.Join = func(p *Player) error { return z.deferControl(p, join) }
	}
}

// Loaded reports whether the world came from a save, and of which version.
func (z *Zone) Loaded() (version uint64, ok bool) { return z.loadedVersion, z.loaded }
