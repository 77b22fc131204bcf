package engine

import (
	"cmp"
	"crypto/sha256"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/stats"
)

// A Player is someone in a zone. It outlives its connections and, if its account joins again, its session.
type Player struct {
	zone    *Zone
	id      uint64
	who     Identity
	session *session
	// unreserve is from [Identity.Reserve], or nil.
	unreserve func()

	owned []*entity
	body  *entity // the one that input steps
	input *Input

	radius  float64
	x, y    float64 // the centre of its area of interest
	located bool    // there is such a centre
	pinned  bool    // it does not follow the body

	leaving   *wire.Goodbye // the game has asked for it to go
	movingTo  string
	departing bool // why and where to are settled
	gone      bool

	profile      unsafe.Pointer
	holding      *holding // nil unless the profile is saved
	awaitsCommit bool     // it has moved, and its redirect waits for its profile to be durable
}

// ID returns a number that no other player has in this run of the zone.
func (p *Player) ID() uint64 { return p.id }

// Identity returns what the driver established when the player joined.
func (p *Player) Identity() Identity { return p.who }

// TokenDigest returns the SHA-256 of the token that the player's client last came with.
func (p *Player) TokenDigest() [sha256.Size]byte { return p.session.token }

// Zone returns the player's zone.
func (p *Player) Zone() *Zone { return p.zone }

// Connected reports whether the player has a connection now.
func (p *Player) Connected() bool { return !p.gone && p.session.link != nil }

// Entity returns the entity that the player controls, or zero.
func (p *Player) Entity() state.ID {
	if p.body == nil {
		return 0
	}
	return p.body.id
}

// Control makes an input of the player's step an entity, which it then owns. The entity that it controlled before
// stays in the zone with no owner.
func (p *Player) Control(in *Input, id state.ID) {
	in.in(p.zone.rules.Game)
	e := p.zone.find(in.kind, id)
	if p.gone {
		return
	}
	if p.body == nil {
		// Ticks that are still open lie before the entity was the player's to move.
		p.session.inputs.Stepped = max(p.session.inputs.Stepped, p.zone.tick)
	} else if p.body != e {
		p.Release()
	}
	if e != nil {
		e.setOwner(p)
		p.body, p.input, e.cause = e, in, 0
		p.zone.noteControl(p, e)
	}
}

// Release ends the player's control and ownership of its entity.
func (p *Player) Release() {
	if p.body != nil {
		p.body.setOwner(nil)
	}
}

// SetViewRadius changes the radius of the player's area of interest. Zero is no limit, and one that is negative or
// NaN shows nothing.
func (p *Player) SetViewRadius(r float64) {
	p.radius = -1
	if r >= 0 {
		p.radius = min(r, state.MaxSteps)
	}
}

// seesAround reports whether the player has an area of interest with anything in it.
func (p *Player) seesAround() bool { return p.located && p.radius > 0 }

// Gone reports whether the player has left the zone.
func (p *Player) Gone() bool { return p.gone }

// LookAt fixes the centre of the player's area of interest.
func (p *Player) LookAt(x, y float64) {
	p.x, p.y, p.located, p.pinned = x, y, x-x == 0 && y-y == 0, true
}

// Follow has that centre follow the entity that the player controls.
func (p *Player) Follow() { p.pinned = false }

// Kick removes the player once the game's code returns.
func (p *Player) Kick(reason string) {
	if !p.departing {
		p.leaving, p.movingTo = farewell(CodeKicked, "%s", reason), ""
	}
}

// Move sends the player to another zone once the game's code returns, unless it is to go for good.
func (p *Player) Move(zone string) {
	if !p.departing && (p.leaving == nil || p.movingTo != "") {
		p.movingTo = cmp.Or(zone, DefaultZone)
		p.leaving = farewell(CodeLeft, "moved to %q", p.movingTo)
	}
}

// Stats returns what the server has measured of the player's link.
func (p *Player) Stats() stats.Player { return p.session.measured }
