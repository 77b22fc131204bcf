package zone

import "github.com/tactus-netcode/tactus/clock"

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
	Unhandled    What = "message not handled"
	MoveFailed   What = "move failed, and the match has no MoveFailed"
	MatchFailed  What = "queue could not open a room"
	LateProfile  What = "profile used after its player left"
	PostsDropped What = "posted functions never ran"
	Panicked     What = "game code panicked"
	Closed       What = "zone closed"

	WorldLoaded   What = "world loaded"
	SaveCarried   What = "saved data is not declared, and is carried along"
	LoadFailed    What = "load failed"
	SaveFailed    What = "save failed"
	SaveAbandoned What = "save abandoned"
)
