package arena

import (
	"math"

	"github.com/tactus-netcode/tactus"
)

type weapon struct {
	name   string
	damage int
}

var (
	beamWeapon = weapon{"beam", 25}
	boltWeapon = weapon{"bolt", 50}
)

// judgeBeams tests each shot against the ships as its shooter saw them.
func (m *match) judgeBeams(z *tactus.Zone) {
	for cause, shot := range shots.Emitted(z) {
		beam := rayFrom(shot.X, shot.Y, shot.Aim)
		length := beam.reach(level.Get(z))
		nearest := math.Inf(1)
		var target Rewind
		for id, seen := range ships.SeenAt(z, cause.View) {
			live := ships.Get(z, id)
			if id == cause.Entity || live == nil || seen.HP == 0 || seen.Away {
				continue
			}
			along, gap := beam.closestApproach(seen.X, seen.Y, length)
			if gap <= shipRadius {
				// The beam ends in this ship, so only one in front of it can take its place.
				length = along
				gap = 0
			}
			if gap <= nearest {
				nearest = gap
				target = Rewind{At: shot.At, Ship: id, X: seen.X, Y: seen.Y, LiveX: live.X, LiveY: live.Y}
			}
		}
		if target.Ship != 0 {
			rewinds.EmitTo(cause.Player, target)
		}
		if nearest == 0 {
			m.hurt(z, target.Ship, cause.Entity, beamWeapon)
		}
	}
}

// judgeBolts tests bolts in the present, so that they can be dodged.
func (m *match) judgeBolts(z *tactus.Zone) {
	for boltID, b := range bolts.All(z) {
		for id, s := range ships.All(z) {
			if id != b.Ship && s.HP > 0 && !s.Away && math.Hypot(s.X-b.X, s.Y-b.Y) <= shipRadius+boltRadius {
				m.hurt(z, id, b.Ship, boltWeapon)
				bolts.Despawn(z, boltID)
				break
			}
		}
	}
}

func (m *match) hurt(z *tactus.Zone, id, by tactus.ID, w weapon) {
	victim, shooter := ships.Get(z, id), ships.Get(z, by)
	if shooter == nil || victim.HP == 0 || z.Now() < victim.SafeUntil {
		return
	}
	victim.HP = max(0, victim.HP-w.damage)
	hits.Emit(z, Hit{By: by, Ship: id, Damage: w.damage})
	if victim.HP == 0 {
		shooter.Score++
		m.respawnAt[id] = z.Now().Add(wreckTime)
		kills.Emit(z, Kill{By: shooter.Pilot, Victim: victim.Pilot, Ship: id, Weapon: w.name})
	}
}
