package zone

import (
	"slices"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A guest has no account to come back with. So its avatar is left out of saves and goes when it leaves, or each visit by
// a stranger would add to the world for good.

// Avatar returns the player's entity of a persistent kind. If there is none, it spawns one, and keeps value.
func (p *Player) Avatar(k *game.Kind, value unsafe.Pointer) state.ID {
	w := p.world
	id := p.LastControlled(k)
	switch {
	case id != 0 || p.Gone() || p.IsSpectator():
		return id
	case p.identity.Account == "":
		return w.guestAvatar(k, p.id, value)
	}
	e := w.spawn(k, value)
	w.noteControl(p.id, p.identity.Account, e)
	return e.id
}

func (p *Player) controlsGuestAvatar() bool { return p.body != nil && p.body.guest != 0 }

func (w *world) guestAvatar(k *game.Kind, guest uint64, value unsafe.Pointer) state.ID {
	for _, e := range w.guestAvatars {
		if e.guest == guest && e.kind == k && e.value != nil {
			return e.id
		}
	}
	w.pruneGuestAvatars()
	e := w.spawn(k, value)
	e.guest = guest
	w.guestAvatars = append(w.guestAvatars, e)
	return e.id
}

func (w *world) despawnGuestAvatars(guest uint64) {
	for _, e := range w.guestAvatars {
		if e.guest == guest {
			w.despawn(e)
		}
	}
}

// pruneGuestAvatars forgets those that are gone, or an account's. A Join that refuses may yet bring a despawned one back.
func (w *world) pruneGuestAvatars() {
	w.guestAvatars = slices.DeleteFunc(w.guestAvatars, func(e *entity) bool {
		mayReturn := w.journal != nil && slices.Contains(w.journal.despawned, e)
		return e.guest == 0 || e.value == nil && !mayReturn
	})
}

// passOn gives a guest's avatar to whoever has taken control of it. An account's is saved like any other entity.
func (e *entity) passOn(player uint64, account string) {
	switch {
	case account != "":
		e.guest = 0
	case e.guest != 0:
		e.guest = player
	}
}
