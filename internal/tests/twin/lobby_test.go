package twin

import (
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/finding"
	declared "github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
	"github.com/tactus-netcode/tactus/linkspec"
)

// The lobby is the game of the episodes about finding one.

type (
	Guest struct{ N int }
	Badge struct {
		Nick   string `tactus:"len=16"`
		Colour [3]uint8
		Skills map[string]int `tactus:"len=4"`
	}
	Table struct {
		Mode   string `tactus:"len=16"`
		Stakes float64
	}
)

var (
	lobby       = tactus.NewGame("lobby")
	guests      = tactus.NewKind[Guest](lobby, "guest")
	badges      = tactus.NewJoinData[Badge](lobby)
	tableParams = tactus.NewParams[Table](lobby)
	tables      = tactus.NewListing[Table](lobby)
	duels       = tactus.NewQueue(lobby, "duel", tactus.QueueOptions{})

	adasBadge = dataOf(badges.With(Badge{Nick: `Adä "<3"`, Colour: [3]uint8{1, 2, 3}, Skills: map[string]int{"run": 2, "aim": 9}}))
)

func dataOf[T any](value T) protocol.Data { return *handle.Cast[protocol.Data](&value) }

var lobbyCast = &cast{
	name: "lobby",
	listen: func(c *recorder) {
		r := c.replica()
		guests.OnChange(r, changes[Guest](c, "guest"))
		r.OnQueue(func(s tactus.QueueStatus) { c.note("queue", s) })
		tables.OnChange(r, func() {
			rooms, more := tables.Rooms(r)
			c.note("rooms", rooms, more)
		})
	},
	view: func(r *tactus.Replica) []any { return []any{view(r, guests)} },
}

type lobbyEpisode struct {
	name string
	wish replica.Wish
	play func(*lobbyStage)
}

var lobbyEpisodes = []lobbyEpisode{
	{"a queue", replica.Wish{QueueZone: duels.Zone(), Party: "us", PartySize: 1, JoinData: adasBadge}, waitsInAQueue},
	{"a queue that closes", replica.Wish{QueueZone: duels.Zone()}, queueCloses},
	{"a list of rooms", replica.Wish{Browse: true, Filter: dataOf(tables.Where(Table{Mode: "duel"}))}, followsRooms},
	{"a quick match", replica.Wish{QuickMatch: true, JoinData: adasBadge, Params: dataOf(tableParams.With(Table{Mode: "duel", Stakes: 0.5}))}, quickMatches},
	{"a suspended quick match", replica.Wish{QuickMatch: true}, suspendsAQuickMatch},
	{"a spectator", replica.Wish{Room: newRoom, Spectate: true}, spectates},
}

// A lobbyStage opens whichever zone its client's hello asks for, in place of the last.
type lobbyStage struct {
	*stage
	board *board.Board
}

func newLobbyStage(t *testing.T, e *lobbyEpisode) *lobbyStage {
	t.Helper()
	join := tactus.OnJoin(func(z *tactus.Zone, _ *tactus.Player) error {
		guests.Spawn(z, Guest{N: guests.Len(z)})
		return nil
	})
	rules, err := zone.RulesOf(tactus.Rules{Game: lobby, Open: join, Settings: tactus.Settings{Rate: 10, MaxSpectators: 1}})
	if err != nil {
		t.Fatal(err)
	}
	g := &rig{params: linkspec.Link{RTT: 60 * ms}, seed: 1}
	g.openZone(rules, 7)
	g.recorder = &recorder{game: rules.Game, cast: lobbyCast, wish: e.wish, local: clock.Instant(origin)}
	s := &lobbyStage{stage: &stage{T: t, rig: g}}
	s.board = board.New(rules.Game.Data(declared.Listing).Codec, func() clock.Instant { return g.now })
	g.answer = func(_ *conn, hello *wire.Hello) bool {
		name := hello.Zone
		if name == "" {
			name = newRoom
		}
		if name != g.zone.Name() {
			g.openNamedZone(finding.RulesFor(rules, s.board, name), clock.Epoch(8+len(g.conns)), name)
		}
		return false
	}
	g.load(nil)
	g.call(func() {}, "episode", e.name)
	return s
}

func (s *lobbyStage) lastHello() wire.Hello { return s.hellos[len(s.hellos)-1] }

func (s *lobbyStage) want(status tactus.Status, zoneName string, sessions int) {
	s.Helper()
	s.readings()
	if got := s.replica().Status(); got != status || s.core.Zone() != zoneName || s.seen["enter"] != sessions {
		s.Errorf("at %v the client is %s in %q, and the game was told %v", s.now.Sub(0), got, s.core.Zone(), s.seen)
	}
}

func waitsInAQueue(s *lobbyStage) {
	s.run(500 * ms)
	s.want(tactus.Queued, duels.Zone(), 0)
	s.drop()
	s.run(500 * ms)
	s.want(tactus.Queued, duels.Zone(), 0)
	if hello := s.lastHello(); !hello.HasResume || !hello.MustExist || hello.PartySize == 0 {
		s.Errorf("it came back with %+v", hello)
	}

	bob := s.another("bob")
	for end := s.now.Add(3 * time.Second); s.core.Zone() != newRoom && s.now < end; {
		s.step()
		bob.step()
	}
	s.run(time.Second)
	s.want(tactus.Playing, newRoom, 1)
	if hello := s.lastHello(); s.seen["queue"] < 3 || hello.MustExist || hello.JoinData != adasBadge.JSON {
		s.Errorf("after %d statuses, it left with %+v", s.seen["queue"], hello)
	}
}

func queueCloses(s *lobbyStage) {
	s.run(500 * ms)
	s.onServer(func(z *tactus.Zone) { z.Close("over") })
	s.run(300 * ms)
	s.wantEnded(protocol.CodeClosed)
}

// list puts a room on the board, or changes it.
func (s *lobbyStage) list(room *board.Entry, table Table) {
	listing, err := s.game.Data(declared.Listing).Codec.ValueOf(unsafe.Pointer(&table))
	if err != nil {
		s.Fatal(err)
	}
	room.Update(board.Status{Seats: 4, Listing: listing})
}

func (s *lobbyStage) wantRooms(names ...string) {
	s.Helper()
	rooms, _ := tables.Rooms(s.replica())
	if !slices.EqualFunc(rooms, names, func(room tactus.Room[Table], name string) bool { return room.Name == name }) {
		s.Errorf("at %v the rooms are %+v, want %v", s.now.Sub(0), rooms, names)
	}
	s.want(tactus.Browsing, protocol.RoomListZone, 0)
}

func followsRooms(s *lobbyStage) {
	// The order of their bytes is not that of JavaScript's strings.
	const attic, wide, rocket = "attic", "ｗide", "🚀"
	rooms := map[string]*board.Entry{}
	for _, name := range []string{rocket, attic, wide} {
		rooms[name] = s.board.Add(name, "", nil)
	}
	s.list(rooms[rocket], Table{Mode: "duel"})
	s.list(rooms[attic], Table{Mode: "duel"})
	s.run(500 * ms)
	s.wantRooms(attic, rocket)

	s.list(rooms[wide], Table{Mode: "duel"})
	s.list(rooms[rocket], Table{Mode: "duel", Stakes: 2})
	rooms[attic].Close(protocol.ShuttingDown())
	s.run(500 * ms)
	s.wantRooms(wide, rocket)

	// No list says that this room has gone, since the next connection's starts from none.
	s.drop()
	rooms[wide].Close(protocol.ShuttingDown())
	s.run(500 * ms)
	s.wantRooms(rocket)
	s.close()
}

func quickMatches(s *lobbyStage) {
	s.run(500 * ms)
	s.want(tactus.Playing, newRoom, 1)
	s.drop()
	s.run(500 * ms)
	if hello := s.lastHello(); !hello.QuickMatch || hello.Zone != newRoom || hello.Params != `{"mode":"duel","stakes":0.5}` {
		s.Errorf("it came back with %+v", hello)
	}
	s.moveTo("cellar")
	s.want(tactus.Playing, "cellar", 2)
	if hello := s.lastHello(); hello.QuickMatch || hello.JoinData != adasBadge.JSON {
		s.Errorf("it moved with %+v", hello)
	}
}

func (s *lobbyStage) moveTo(name string) {
	s.onServer(func(z *tactus.Zone) {
		for p := range z.Players() {
			p.Move(name)
		}
	})
	s.run(700 * ms)
}

func suspendsAQuickMatch(s *lobbyStage) {
	s.run(500 * ms)
	s.reload()
	s.run(500 * ms)
	s.want(tactus.Playing, newRoom, 2)
	if hello := s.lastHello(); !hello.QuickMatch || !hello.HasResume {
		s.Errorf("it came back with %+v", hello)
	}
	s.moveTo("cellar")
	s.reload()
	s.run(500 * ms)
	s.want(tactus.Playing, "cellar", 4)
	if s.lastHello().QuickMatch {
		s.Error("it asks for a quick match, though a move has led it elsewhere")
	}
}

func spectates(s *lobbyStage) {
	s.run(500 * ms)
	s.drop()
	s.run(500 * ms)
	s.want(tactus.Playing, newRoom, 1)
	if first, last := s.hellos[0], s.lastHello(); !first.MustExist || !last.Spectate || s.zone.Stats().Spectators != 1 {
		s.Errorf("its hellos were %+v and %+v", first, last)
	}
}
