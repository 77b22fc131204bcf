package predict

import (
	"fmt"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// maxEntered bounds the entities that are known to have entered the view between two frames. The rest read as spawned.
const maxEntered = 4096

// A base is the server's newest state, from which prediction starts.
type base struct {
	snapshot scene.DecodedSnapshot
	// tick is the newest that is known to have this state. It is later than the snapshot's in a quiet zone.
	tick clock.Tick
	// stepped is the last tick for which the server had the player's input, and acked the last input that it had run.
	stepped clock.Tick
	acked   clock.InputSequence
	relay   protocol.Relay

	// isNew holds until prediction has started again from it. Until then, spawns and entered gather what the snapshots
	// have named.
	isNew   bool
	spawns  []serverSpawn
	entered []uint64
	// lastSpawn is the newest that any snapshot has named. Each is named until the server has a receipt.
	lastSpawn state.ID
}

// A serverSpawn is an entity that a predicted step has spawned on the server, in a tick.
type serverSpawn struct {
	kind *game.Kind
	id   state.ID
	tick clock.Tick
}

// Rebase takes the newest snapshot, both decoded and as it came. The next frame replays from there. An error says that
// the snapshot is malformed.
func (p *Predictor) Rebase(s scene.DecodedSnapshot, in *wire.Snapshot) error {
	if s.Tick < p.base.tick {
		return nil
	}
	if err := p.base.relay.Read(p.game, in.RelayedInputs); err != nil {
		return err
	}
	if err := p.base.addSpawns(p.game, s.Tick, in.Spawns); err != nil {
		return err
	}
	room := maxEntered - len(p.base.entered)
	p.base.entered = append(p.base.entered, s.Entered[:min(room, len(s.Entered))]...)
	for _, id := range s.Left {
		if b := p.bodies.find(state.ID(id)); b != nil {
			b.vanishes = scene.Left
		}
	}
	old := p.base.snapshot
	p.base.snapshot = s.Retain()
	old.Release()
	p.Hold(s.Tick, &in.Inputs)
	return nil
}

// Hold says that the newest snapshot's state still held at a tick, and what the server had run of the inputs by then.
func (p *Predictor) Hold(tick clock.Tick, report *wire.InputReport) {
	if tick < p.base.tick {
		return
	}
	p.base.tick = tick
	p.base.stepped = tick.Add(-min(int64(report.OpenTicks), p.timeline.horizon()))
	p.base.acked = report.AcknowledgedSequence
	p.base.isNew = true
}

func (b *base) addSpawns(g *game.Game, tick clock.Tick, spawns []wire.Spawn) error {
	for _, spawn := range spawns {
		id := state.ID(spawn.Entity)
		if int64(spawn.Kind) >= int64(len(g.Kinds())) || id.IsProvisional() {
			return fmt.Errorf("a spawn of kind %d with the ID %d, which the game cannot have", spawn.Kind, id)
		}
		if id > b.lastSpawn && len(b.spawns) < maxEffects {
			b.spawns = append(b.spawns, serverSpawn{kind: g.Kinds()[spawn.Kind], id: id, tick: tick.Add(-int64(spawn.AgeTicks))})
		}
		b.lastSpawn = max(b.lastSpawn, id)
	}
	return nil
}

// has reports whether the state shows an entity.
func (b *base) has(k *game.Kind, id state.ID) bool {
	return state.Sight{Frame: b.snapshot.Viewed}.Sees(k.Index(), id)
}

func (b *base) markUsed() {
	b.isNew = false
	b.spawns = b.spawns[:0]
	b.entered = b.entered[:0]
}
