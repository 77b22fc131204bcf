package tactus

import (
	"time"

	"github.com/tactus-netcode/tactus/internal/zone"
	"github.com/tactus-netcode/tactus/stats"
)

// A Player is someone in a zone. It stays the same across a lost connection or a page reload, so it can key a map.
type Player struct{ inner zone.Player }

// core returns nil for a nil player.
func (p *Player) core() *zone.Player {
	if p == nil {
		return nil
	}
	return &p.inner
}

// ID returns a number that no other player has in this run of the zone. Its client knows it too.
func (p *Player) ID() uint64 { return p.core().ID() }

// Account returns what the server made of the player's token. It is empty for a guest. An account that joins a zone
// that it is in already takes its own player over.
func (p *Player) Account() string { return p.core().Identity().Account }

// From returns the zone that moved the player here or sent it back, or "" if it came by itself.
func (p *Player) From() string { return p.core().Identity().From }

// IsBot reports whether the player is from [Zone.AddBot]. A bot is a guest with no connection, and whatever is sent to
// it is dropped.
func (p *Player) IsBot() bool { return p.core().IsBot() }

// IsSpectator reports whether the player only watches. It then has no seat and no saved profile, and controls nothing.
func (p *Player) IsSpectator() bool { return p.core().IsSpectator() }

// SinceInput returns how long the player's client has sent no input. A playing client sends one each tick, whether or
// not a key is down, so a large value means a hidden tab or a lost link, long before [Settings.Timeout]. It is zero for
// a bot, and until the player has been given an entity.
func (p *Player) SinceInput() time.Duration { return p.core().SinceInput() }

// Connected reports whether the player has a connection now.
func (p *Player) Connected() bool { return p.core().Connected() }

// Left reports whether the player has gone for good: its Leave has returned, or Join refused it. Code that comes back
// through [Zone.Post] should ask before it gives the player anything.
func (p *Player) Left() bool { return p.core().Gone() }

// Entity returns the entity that the player controls, or zero.
func (p *Player) Entity() ID { return p.core().Entity() }

// Release ends the player's control and ownership of that entity, which stays in the zone.
func (p *Player) Release() { p.core().Release() }

// SeesNothing is the view radius that shows none of the kinds that have axes, but for what the player owns.
const SeesNothing = -1

// SetViewRadius changes [Settings.ViewRadius] for this player. Zero is no limit. Any radius that is negative or NaN
// is [SeesNothing], so pass that for one that has shrunk to zero.
func (p *Player) SetViewRadius(r float64) { p.core().SetViewRadius(r) }

// LookAt fixes the centre of the player's area of interest, as for a spectator.
func (p *Player) LookAt(x, y float64) { p.core().LookAt(x, y) }

// FollowEntity centres the area on any entity as it moves, as for a passenger or a spectator. While the entity is hidden
// from the player, and once it has despawned, the area is centred as by [Player.Follow]. If the ID names no entity with
// axes, nothing changes and the result is false.
func (p *Player) FollowEntity(id ID) (ok bool) { return p.core().FollowEntity(id) }

// Follow undoes LookAt and FollowEntity: the area is centred on the entity that the player controls, or where it last was.
func (p *Player) Follow() { p.core().Follow() }

// Kick removes the player when the calling hook returns. Its client is told as by [Zone.Close], an offline one too.
// It may join again, unless the game's Join refuses it.
func (p *Player) Kick(reason string) { p.core().Kick(reason) }

// Stats returns what the server has measured of the player's link.
func (p *Player) Stats() stats.Player { return p.core().Stats() }
