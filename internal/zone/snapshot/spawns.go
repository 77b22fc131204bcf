package snapshot

import (
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// maxSpawns bounds those that the client has not acknowledged. Past it the oldest go, and the client withdraws its
// prediction of each, and shows the server's entity in its place.
const maxSpawns = 1024

// A Spawn is an entity that came from a step which the client predicts.
type Spawn struct {
	Entity state.ID
	Kind   int
	// Tick is that of the step.
	Tick clock.Tick
}

// spawnList repeats each spawn until the client has decoded a snapshot that names it. So the client learns of one that
// has lived only between two of the snapshots that reach it.
type spawnList struct{ spawns order.Queue[listedSpawn] }

type listedSpawn struct {
	Spawn
	// firstIn is the first snapshot that named it, or zero.
	firstIn clock.SnapshotID
}

// AddSpawn has the coming snapshots name a spawn. Its ID is above that of every earlier one.
func (s *Stream) AddSpawn(spawn Spawn) {
	list := &s.spawns.spawns
	if list.Len() == maxSpawns {
		list.Pop()
	}
	list.Push(listedSpawn{Spawn: spawn})
}

func (l *spawnList) hasNews() bool {
	n := l.spawns.Len()
	return n > 0 && l.spawns.Items()[n-1].firstIn == 0
}

// write adds the list to a snapshot that has its ID and its anchor.
func (l *spawnList) write(snapshot *wire.Snapshot) {
	for i := range l.spawns.Items() {
		spawn := &l.spawns.Items()[i]
		if spawn.firstIn == 0 {
			spawn.firstIn = snapshot.SnapshotID
		}
		age := uint32(snapshot.Anchor.ServerTickID - spawn.Tick)
		snapshot.Spawns = append(snapshot.Spawns, wire.Spawn{Entity: uint64(spawn.Entity), Kind: uint32(spawn.Kind), AgeTicks: age})
	}
}

func (l *spawnList) acknowledge(decoded clock.SnapshotID) {
	for l.spawns.Len() > 0 {
		firstIn := l.spawns.Items()[0].firstIn
		if firstIn == 0 || firstIn > decoded {
			return
		}
		l.spawns.Pop()
	}
}
