package tactus

import (
	"cmp"
	"math"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/matching"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// QueueOptions say whom a queue puts together. Each zero field takes its default. A negative gap or weight is zero.
type QueueOptions struct {
	// Teams of TeamSize make a match, of at most 200 players. The default is two teams of one. With a single team,
	// there are no sides to balance.
	Teams, TeamSize int
	// Rating returns a player's skill as it enters the queue, from its [Claims] or its [Profile]. It runs on the queue's
	// goroutine, and must not block. The default rates all alike.
	Rating func(p *Player) float64

	// Gap is how far apart the ratings of a match may be at first. It grows by GapPerSecond for as long as its oldest
	// party has waited, up to MaxGap. The defaults are 50, 10 and no limit, which suit Elo's scale.
	Gap, GapPerSecond, MaxGap float64
	// RoundTripWeight is how many points of rating each millisecond counts for, between the match's shortest round trip
	// to the queue and its longest. The default is 0.5.
	RoundTripWeight float64

	// Params are those of its rooms.
	Params ParamsValue
}

// A Queue holds players until it can make a fair match of them, and then moves them to a new room. It also refills
// the seats of its rooms as players leave, until a room calls [Zone.SetSeats] with zero.
type Queue struct{ core *game.Queue }

// NewQueue declares a queue. Its name has letters, digits, hyphens and underscores.
func NewQueue(g *Game, name string, o QueueOptions) *Queue {
	must := declared[*game.Queue]("queue", name)
	q := must(g.core().DeclareQueue(name))
	must(q, o.Params.inner.Err)
	must(q, q.SetRules(matching.Rules{
		Teams: cmp.Or(o.Teams, 2), TeamSize: cmp.Or(o.TeamSize, 1),
		Gap: max(cmp.Or(o.Gap, 50), 0), GapPerSecond: max(cmp.Or(o.GapPerSecond, 10), 0), MaxGap: max(cmp.Or(o.MaxGap, math.MaxFloat64), 0),
		RoundTripWeight: max(cmp.Or(o.RoundTripWeight, 0.5), 0),
	}))
	q.Params = o.Params.inner.JSON
	if o.Rating != nil {
		q.Rating = func(p unsafe.Pointer) float64 { return o.Rating((*Player)(p)) }
	}
	return &Queue{q}
}

// Zone returns the name of the queue's own zone, or "" for a nil queue. Players that are moved there together are a
// party. It is also what a server's AllowZone is asked about.
func (q *Queue) Zone() string {
	if q == nil {
		return ""
	}
	return protocol.QueueZone(q.core.Name)
}

// Team returns the team, from zero, that a queue has put the player in. It is not ok in a zone that no queue has made.
func (p *Player) Team() (team int, ok bool) { return p.core().Team() }

// A Party keeps friends together in a queue. Each gives the same code, which they choose and keep to themselves, and
// the same size. The queue waits until all have come.
type Party struct {
	Code string
	Size int
}

// A QueueStatus is where a client stands in a queue.
type QueueStatus struct {
	// Waiting counts the players in the queue, and Missing those of the client's party who have not come.
	Waiting, Missing int
	// Found says that there is a match, which begins once all its players have shown that they are still there.
	Found bool
}

// OnQueue adds a callback for each change of a [Queued] client's standing.
func (r *Replica) OnQueue(f func(QueueStatus)) (remove func()) {
	return r.core().OnQueue(func(s wire.QueueStatus) {
		f(QueueStatus{Waiting: int(s.Waiting), Missing: int(s.Missing), Found: s.Found})
	})
}
