package zone

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"reflect"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/stats"
)

// ErrPlayerLeft is the error of sending to a player who is no longer in the zone.
var ErrPlayerLeft = errors.New("the player has left the zone")

// A Player is someone in a zone. It outlives its connections and, if its account joins again, its session.
type Player struct {
	// The game's code acts on these through a player.
	env    *env
	world  *world
	events *eventLog

	id       uint64
	identity Identity
	// Exactly one of session and bot is set.
	session *session
	bot     *bot
	// clientID is the one that the roster has it under.
	clientID uint64
	// unreserve is from [Identity.Reserve], or nil.
	unreserve func()
	// seat is its place on the board, and isMatched says that a queue has chosen that.
	seat      board.Seat
	isMatched bool
	// move is the one that the game has last asked for, until that has failed or the player is on its way.
	move *moveOrder

	owned ownedSet
	// body is the entity that input steps, or nil. The input stays once the player has had one.
	body  *entity
	input *game.Input
	area  area
	// bytesPerSecond is its own budget, or zero.
	bytesPerSecond int

	// profile is nil for a guest, until the game asks for it.
	profile      unsafe.Pointer
	savesProfile bool
	// journaledFor is the last player whose Join has copied the profile.
	journaledFor uint64
}

// ID returns a number that no other player has in this run of the zone.
func (p *Player) ID() uint64 { return p.id }

// Identity returns what the driver established when the player joined.
func (p *Player) Identity() Identity { return p.identity }

// TokenDigest returns the SHA-256 of the token that the player's client last came with.
func (p *Player) TokenDigest() [sha256.Size]byte { return p.session.credentials.tokenDigest }

// ZoneName returns the name of the player's zone.
func (p *Player) ZoneName() string { return p.env.host.Name }

// Epoch returns that of the zone's run.
func (p *Player) Epoch() clock.Epoch { return p.env.host.Epoch }

// Now returns the time of that zone's tick.
func (p *Player) Now() clock.NetworkTime { return p.env.ticker.time }

// Connected reports whether the player has a connection now.
func (p *Player) Connected() bool { return !p.IsBot() && !p.Gone() && p.session.socket.isOpen() }

// Gone reports whether the player has left the zone.
func (p *Player) Gone() bool { return p.life().phase == gone }

func (p *Player) life() *life {
	if p.IsBot() {
		return &p.bot.life
	}
	return &p.session.life
}

// Stats returns what the server has measured of the player's link.
func (p *Player) Stats() stats.Player {
	if p.IsBot() {
		return stats.Player{}
	}
	readings := p.session.linkStats()
	sending := p.session.stream.Reading()
	readings.BytesPerSecond = sending.SentRate
	readings.LinkBytesPerSecond = sending.LinkRate
	readings.Deferred = sending.Deferred
	readings.LongestWait = time.Duration(sending.LongestWait) * p.env.ticker.interval()
	return readings
}

// SinceInput returns how long ago the player's newest input arrived, or it was first given an entity.
func (p *Player) SinceInput() time.Duration {
	if p.IsBot() || p.input == nil {
		return 0
	}
	return max(0, p.env.ticker.time.Sub(p.session.inputs.arrivedAt))
}

// steering returns what steers the player's entity, if that is a bot's or a member of the world step.
func (p *Player) steering() *steering {
	if p.IsBot() {
		return p.bot.steeringFor(p.input)
	}
	return p.session.inputs.steeringFor(p.input)
}

// Entity returns the entity that the player controls, or zero.
func (p *Player) Entity() state.ID {
	if p.body == nil {
		return 0
	}
	return p.body.id
}

// Control makes an input of the player's step an entity, which it then owns. The entity that it controlled before
// stays in the zone with no owner.
func (p *Player) Control(in *game.Input, id state.ID) {
	in.MustBeIn(p.world.game)
	if p.Gone() || p.IsSpectator() {
		return
	}
	e := p.world.find(in.Target, id)
	if p.body == nil && !p.IsBot() {
		// Ticks that are still open lie before the entity was the player's to move.
		p.session.inputs.skipTo(p.env.ticker.tick)
	}
	if p.body == e && p.input == in {
		return
	}
	if p.body != e {
		p.Release()
	}
	if e == nil {
		return
	}
	if !p.IsBot() {
		p.session.inputs.await(in, p.env.ticker.time)
	}
	p.world.setOwner(e, p)
	p.body = e
	p.input = in
	if in.Target.Member {
		p.steering().forgetPresses()
	}
	p.world.noteControl(p.id, p.identity.Account, e)
}

// Release ends the player's control and ownership of its entity.
func (p *Player) Release() {
	if p.body != nil {
		p.world.setOwner(p.body, nil)
	}
}

// LastControlled returns the entity of a persistent kind that the player's account last controlled, or zero.
func (p *Player) LastControlled(k *game.Kind) state.ID {
	if k.Saved == nil {
		panic(fmt.Sprintf("tactus: Avatar and LastControlled need a persistent kind, and %q is not one", k.Name))
	}
	return p.world.lastControlled(k, p.id, p.identity.Account)
}

// SetViewRadius changes the radius of the player's area of interest. Zero is no limit, and one that is negative or
// NaN shows nothing.
func (p *Player) SetViewRadius(r float64) { p.area.radius = validRadius(r) }

// LookAt fixes the centre of that area.
func (p *Player) LookAt(x, y float64) { p.area.pin(x, y) }

// Follow has that centre follow the entity that the player controls.
func (p *Player) Follow() { p.area.follow(nil) }

// FollowEntity has that centre follow any live entity that has axes, and reports whether the ID names one.
func (p *Player) FollowEntity(id state.ID) bool {
	e := p.world.search(id)
	if e == nil || e.value == nil || !p.world.table(e.kind).hasAxes {
		return false
	}
	p.area.follow(e)
	return true
}

// Kick removes the player once the game's code returns.
func (p *Player) Kick(reason string) {
	p.life().endInstead(protocol.Final(protocol.CodeKicked, "%s", reason))
}

// Emit records an event for this player alone.
func (p *Player) Emit(declared *game.Payload, value unsafe.Pointer) {
	p.events.add(p.env, event{declared: declared, value: value, only: p})
}

// Send sends a packed message to the player. After an error nothing of it is sent.
func (p *Player) Send(declared *game.Payload, payload []byte, stamp clock.NetworkTime) error {
	e := p.env
	s := p.session
	declared.MustBeIn(p.world.game)
	if p.Gone() {
		return ErrPlayerLeft
	}
	if p.IsBot() {
		return nil
	}
	if declared.Mode != state.Unreliable && !s.messages.channel.Outbox.Fits(len(payload)) {
		e.stats.RefusedMessages++
		e.complain(SendRefused, declared.Name, fmt.Sprintf("%q to player %d: %v", declared.Name, p.id, protocol.ErrBacklog))
		return protocol.ErrBacklog
	}
	if err := protocol.CheckStamp(declared, stamp.Sub(p.Now())); err != nil {
		return err
	}
	msg, datagram, reliable := s.messages.channel.Compose(declared, payload, stamp)
	if reliable {
		kept := s.enqueueReliable(e, msg)
		if !kept {
			return protocol.ErrBacklog
		}
	}
	switch {
	case !datagram || !s.socket.isOpen():
	case s.stream.Congested(e.ticker.now, s.socket):
		e.stats.CongestedMessages++
	default:
		out := e.envelope()
		out.Messages = append(out.Messages, msg)
		s.socket.Transmit(e.encode(), false)
	}
	return nil
}

// Profile returns the player's profile. A guest's is made on first use. Once the player has gone, asking is the
// game's error, and the result is a copy.
func (p *Player) Profile(declared *game.Profile) unsafe.Pointer {
	declared.MustBeIn(p.world.game)
	if p.profile == nil {
		p.profile = reflect.New(declared.GoType).UnsafePointer()
	}
	if p.Gone() {
		reportLateProfile(p.env, p.identity.Account, "fetched")
		return declared.Saved.Clone(p.profile).Addr().UnsafePointer()
	}
	if p.world.journal != nil {
		p.world.journal.rememberProfile(declared.Saved, p)
	}
	if !p.savesProfile && !p.IsBot() {
		p.env.usedGuestProfile = true
	}
	return p.profile
}
