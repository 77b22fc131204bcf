package engine

import (
	"fmt"
	"strings"

	"github.com/tactus-netcode/tactus/save"
)

// openOn calls the game's Open on a saved world, or on a new one if value is empty.
func (z *Zone) openOn(value []byte) error {
	defer z.contain()
	if len(value) == 0 {
		z.hooks = z.rules.Open(z)
		return nil
	}
	return new(save.Timeline).Load(value, z.saveStamp(), func(c save.Candidate) error {
		w, saved, err := z.rules.decodeWorld(c.Game)
		if err != nil {
			return err
		}
		z.world, z.timeline, z.loaded, z.loadedVersion = w, c.Timeline, true, saved.Version
		if z.hooks = z.rules.Open(z); z.hooks.Wake != nil {
			if err := z.hooks.Wake(c.Absence); err != nil {
				return err
			}
		}
		z.notify(WorldLoaded, nil, fmt.Sprintf("after an absence of %v", c.Absence))
		if len(saved.Skipped) > 0 {
			z.notify(SaveCarried, nil, strings.Join(saved.Skipped, ", "))
		}
		return nil
	})
}

// Loaded reports whether the world came from a save, and of which version.
func (z *Zone) Loaded() (version uint64, ok bool) { return z.loadedVersion, z.loaded }
