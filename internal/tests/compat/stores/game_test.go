package stores

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/cluster"
	"github.com/tactus-netcode/tactus/server"
)

type Place struct{ X, Y float64 }

type Fruit struct {
	Name  string `tactus:"len=16"`
	Ripe  bool
	Seeds []uint16 `tactus:"len=16"`
}

type Tree struct {
	Place
	Crown   struct{ Best Fruit }
	Fruits  []Fruit `tactus:"len=16"`
	Rings   [3]int8
	Carved  map[string]int32 `tactus:"len=16"`
	Planted clock.WallMillis
	Age     time.Duration
	Sway    float32 `tactus:"transient"`
}

type Sign struct {
	Text string `tactus:"len=16"`
	Tree tactus.ID
}

type Almanac struct {
	Visits, Closings int
	Rain             []float32 `tactus:"len=16"`
}

type Diary struct {
	Visits int
	Coins  uint64
	Pages  []string
	Pantry map[int][]Fruit
}

var (
	game    = tactus.NewGame("orchard")
	trees   = tactus.NewKind[Tree](game, "tree").Persist()
	signs   = tactus.NewKind[Sign](game, "sign").Persist()
	almanac = tactus.NewShared[Almanac](game, "almanac").Persist()
	diaries = tactus.NewProfile[Diary](game)
)

var (
	zones    = []string{"north", "south"}
	accounts = []string{"ada", "Zoë 🌱"}
)

// A world is all that a zone saves.
type world struct {
	Trees   map[tactus.ID]Tree
	Signs   map[tactus.ID]Sign
	Almanac Almanac
}

func treeOf(zone string, i int) Tree {
	tree := Tree{
		Place:   Place{X: math.Pi * float64(i), Y: -1.0 / 3},
		Fruits:  []Fruit{{Name: zone, Ripe: true, Seeds: []uint16{1, math.MaxUint16}}, {Name: "梨"}},
		Rings:   [3]int8{math.MinInt8, int8(i), math.MaxInt8},
		Carved:  map[string]int32{"ada": math.MinInt32, zone: int32(i)},
		Planted: 1_700_000_000_123,
		Age:     time.Duration(i)*time.Hour + 1,
	}
	tree.Crown.Best = Fruit{Name: "quince", Seeds: []uint16{uint16(i)}}
	return tree
}

// plant fills a new zone. The tree that it fells had the highest ID, which must never be used again.
func plant(z *tactus.Zone) {
	for i := range 3 {
		id := trees.Spawn(z, treeOf(z.Name(), i))
		signs.Spawn(z, Sign{Text: fmt.Sprint("tree ", i), Tree: id})
	}
	trees.Despawn(z, trees.Spawn(z, Tree{}))
	almanac.Get(z).Rain = []float32{0.1, math.MaxFloat32}
}

// diaryOf returns an account's profile after so many visits. The first account's takes several messages on NATS.
func diaryOf(account string, visits int) Diary {
	diary := Diary{Visits: visits, Coins: math.MaxUint64 - uint64(visits), Pantry: map[int][]Fruit{-visits: {{Name: account, Seeds: []uint16{7}}}}}
	pages := 2
	if account == accounts[0] {
		pages = 1200
	}
	for i := range pages {
		diary.Pages = append(diary.Pages, fmt.Sprintf("%1000d", i+visits))
	}
	return diary
}

// findings are what one run of a server loaded, before it changed anything.
type findings struct {
	worlds  map[string]world
	nextIDs map[string]tactus.ID
	diaries map[string]Diary
}

// A match reports to its run one hook at a time, since each player has joined before the next one dials.
type match struct{ found *findings }

func (m match) open(z *tactus.Zone) tactus.Match {
	if _, loaded := z.Loaded(); !loaded {
		plant(z)
		return m
	}
	w := world{Trees: map[tactus.ID]Tree{}, Signs: map[tactus.ID]Sign{}, Almanac: *almanac.Get(z)}
	for id, tree := range trees.All(z) {
		w.Trees[id] = *tree
	}
	for id, sign := range signs.All(z) {
		w.Signs[id] = *sign
	}
	m.found.worlds[z.Name()] = w
	next := signs.Spawn(z, Sign{})
	signs.Despawn(z, next)
	m.found.nextIDs[z.Name()] = next
	return m
}

func (m match) Join(z *tactus.Zone, p *tactus.Player) error {
	diary := diaries.Get(p)
	m.found.diaries[p.Account()] = *diary
	*diary = diaryOf(p.Account(), diary.Visits+1)
	almanac.Get(z).Visits++
	return nil
}

func (match) Tick(*tactus.Zone)    {}
func (match) Close(z *tactus.Zone) { almanac.Get(z).Closings++ }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var quiet = slog.New(slog.DiscardHandler)

// play runs a server, on NATS if there is a URL, while each account visits one zone.
func play(t *testing.T, o server.Options, natsURL string) findings {
	t.Helper()
	web := httptest.NewUnstartedServer(nil)
	defer web.Close()
	if natsURL != "" {
		node, err := cluster.Join(t.Context(), cluster.Options{NATS: natsURL, URL: web.Listener.Addr().String(), Logger: quiet})
		check(t, err)
		defer node.Close()
		o.Cluster = node
	}
	o.Logger = quiet
	o.Authenticate = func(_ context.Context, token string) (string, error) { return token, nil }
	found := findings{worlds: map[string]world{}, nextIDs: map[string]tactus.ID{}, diaries: map[string]Diary{}}
	s, err := server.New(tactus.Rules{Game: game, Open: match{&found}.open, SaveVersion: 3}, o)
	check(t, err)
	web.Config.Handler = s
	web.Start()
	for i, account := range accounts {
		c, err := client.Dial(t.Context(), web.URL, game, client.Options{Zone: zones[i], Token: account})
		check(t, err)
		c.Close()
	}
	check(t, s.Shutdown(t.Context()))
	return found
}
