package engine

import (
	"sync/atomic"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/budget"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A Host is what a driver gives one run of one zone. Any function but Secret may be nil.
type Host struct {
	Name  string
	Epoch clock.Epoch
	// Start is when network time is zero, and Wall is the UTC of that moment.
	Start clock.Instant
	Wall  clock.WallMillis
	// Seed starts the game's own random numbers.
	Seed [32]byte
	// Secret returns fresh random bytes that nobody can guess.
	Secret func() []byte
	// OtherURLs returns what else leads to this zone.
	OtherURLs func() []string
	// Post is safe for concurrent use, and has the driver pass f to [Zone.Run].
	Post func(f func())
	// Notify hears what is worth a log record.
	Notify func(Notice)
	// Left hears that a player is gone, after the game's own hook. If it is moving to another zone, the driver
	// must call redirect, at once or through Post. It hears of such a player once its profile is durable, which may
	// be after the zone has ended.
	Left func(p *Player, movingTo string, redirect func(wire.Redirect))
	// Saves is nil for a zone that neither loads nor saves.
	Saves *Saves
	// Queued bounds what all sessions of the server hold for their clients. Nil is no bound.
	Queued *budget.Pool
	// Progress, if not nil, is raised for each player in work that grows with their number, so that a driver can tell
	// a long turn from one that will never end.
	Progress *atomic.Uint64
	// Input hears of each input as it runs or is dropped.
	Input func(p *Player, sequence clock.InputSequence, tick clock.Tick, ran bool)
	// Record is asked before each call of a step or motion function. What it returns, if not nil, is given the call.
	Record func(Function) (keep func(Call))
}

// An Identity is what the driver has established about a hello.
type Identity struct {
	// Account is empty for a guest.
	Account string
	// From is the zone that moved the player here.
	From string
	// Refusal is set if the hello may only resume a session, as when its profile does not load.
	Refusal *wire.Goodbye
	// Spend is set if all this comes from the hello's ticket. It uses that up, or reports that it was used already.
	Spend func() bool
	// Reserve, if set, is asked before a new player joins. Unless it refuses, release is called once that player is gone.
	Reserve func() (release func(), refusal *wire.Goodbye)
}

// A Notice is something that happened in a zone.
type Notice struct {
	What   What
	Detail string
	Tick   clock.Tick
	Time   clock.NetworkTime
	// The rest is zero unless it concerns one session. Its player's ID names it; its secret never appears.
	Player          uint64
	Transport       string
	Snapshot        clock.SnapshotID
	Sequence, Acked clock.InputSequence
}

// What names a kind of notice.
type What string

// The kinds of notice.
const (
	Joined       What = "player joined"
	Resumed      What = "player returned"
	Dropped      What = "connection dropped"
	Left         What = "player left"
	JoinRefused  What = "join refused"
	Repaired     What = "snapshots repaired"
	FullSync     What = "full sync"
	TicksDropped What = "ticks dropped"
	BadState     What = "state cannot be sent"
	SendRefused  What = "message not sent"
	LateProfile  What = "profile used after its player left"
	Panicked     What = "game code panicked"
	Closed       What = "zone closed"

	WorldLoaded   What = "world loaded"
	SaveCarried   What = "saved data is not declared, and is carried along"
	LoadFailed    What = "load failed"
	SaveFailed    What = "save failed"
	SaveAbandoned What = "save abandoned"
)

func (z *Zone) notify(what What, s *session, detail string) {
	if z.host.Notify == nil {
		return
	}
	n := Notice{What: what, Detail: detail, Tick: z.tick, Time: z.time}
	if s != nil {
		n.Player, n.Transport, n.Snapshot = s.player.id, s.route.Transport, s.ledger.Newest
		n.Sequence, n.Acked = s.inputs.Newest, s.inputs.Acked
	}
	z.host.Notify(n)
}

func (h *Host) noteProgress() {
	if h.Progress != nil {
		h.Progress.Add(1)
	}
}
