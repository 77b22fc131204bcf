package arena

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
)

const (
	// A bot looks this often, and acts on what it last saw, so a ship that keeps moving is hard for it to hit.
	botReaction = 180 * time.Millisecond
	botRange    = 620
	botDistance = 300
	// botAimError is the standard deviation of its aim, in radians.
	botAimError = 0.06
)

var botNames = []string{"Rusty", "Sprocket", "Gizmo", "Widget", "Rivet", "Tinker", "Cog", "Dynamo"}

// A Bot plays through a client's view and inputs, as a person does.
type Bot struct {
	name          string
	rand          *rand.Rand
	nextLookAt    clock.Instant
	turnDirection float64 // which way it goes round things: 1 or -1
	heading       float64
	stick         Stick
}

// NewBot returns the nth bot. The number picks its name and seeds its choices.
func NewBot(n int) *Bot {
	return &Bot{name: botNames[n%len(botNames)], rand: rand.New(rand.NewPCG(uint64(n), 0)), turnDirection: 1}
}

// JoinData is for the options of the bot's client.
func (b *Bot) JoinData() tactus.JoinValue { return entrants.With(Entrant{Name: b.name, Bot: true}) }

// Frame plays one frame.
func (b *Bot) Frame(r *tactus.Replica) {
	me, ok := ships.ViewOf(r, r.Entity())
	if !ok || r.Now() < b.nextLookAt {
		return
	}
	b.nextLookAt = r.Now().Add(botReaction)
	if b.rand.Float64() < 0.06 {
		b.turnDirection = -b.turnDirection
	}
	l := level.Get(r)
	b.stick = Stick{Aim: b.heading}
	desired := b.heading + b.rand.NormFloat64()*0.3
	if foe, distance, visible := nearestFoe(r, me); distance > 0 {
		desired = math.Atan2(foe.Y-me.Y, foe.X-me.X)
		if visible && distance < botRange {
			b.attack(me, desired)
			// Straight on from afar, sideways at its favourite distance, and away from closer than that.
			desired += b.turnDirection * math.Pi * max(0, 1-distance/(2*botDistance))
		}
	}
	b.heading = b.clearWay(l, me, desired)
	b.stick.DX = 0.75 * math.Cos(b.heading)
	b.stick.DY = 0.75 * math.Sin(b.heading)
	_ = stick.Set(r, b.stick) // Only NaN is refused.
}

func (b *Bot) attack(me Ship, bearing float64) {
	b.stick.Aim = bearing + b.rand.NormFloat64()*botAimError
	b.stick.Beam = b.rand.Float64() < 0.3
	b.stick.Bolt = b.rand.Float64() < 0.1
	b.stick.Dash = me.HP <= fullHP/2 && b.rand.Float64() < 0.15
}

// clearWay turns from the desired heading until no wall is close ahead.
func (b *Bot) clearWay(l *Level, me Ship, desired float64) float64 {
	const turns, clearance, feeler = 12, 90, 0.3
	for turn := range turns {
		way := desired + b.turnDirection*2*math.Pi*float64(turn)/turns
		if min(rayFrom(me.X, me.Y, way-feeler).reach(l), rayFrom(me.X, me.Y, way+feeler).reach(l)) > clearance {
			return way
		}
	}
	return desired
}

// nearestFoe prefers a ship in plain sight. The distance is zero if there is nobody to fight.
func nearestFoe(r *tactus.Replica, me Ship) (foe Ship, distance float64, visible bool) {
	now, _ := r.RenderTime()
	for id, s := range ships.View(r) {
		if id == r.Entity() || s.HP == 0 || s.Away || now < s.SafeUntil {
			continue
		}
		d := math.Hypot(s.X-me.X, s.Y-me.Y)
		seen := rayFrom(me.X, me.Y, math.Atan2(s.Y-me.Y, s.X-me.X)).reach(level.Get(r)) > d
		if distance == 0 || seen && !visible || seen == visible && d < distance {
			foe = s
			distance = d
			visible = seen
		}
	}
	return foe, distance, visible
}
