package cluster

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/tests/natstest"
	"github.com/tactus-netcode/tactus/server"
)

var rush = flag.Int("rush", 40, "how many clients ask for a quick match at once")

type table struct {
	Mode  string `tactus:"len=8"`
	Seats int
}

// A notice is a zone's listing, and also what it tells a player whose move has failed.
type notice struct{ Text string }

var (
	club     = tactus.NewGame("club")
	tables   = tactus.NewParams[table](club)
	listings = tactus.NewListing[notice](club)
	goTo     = tactus.NewMessage[notice](club, "go to", tactus.MessageOptions{})
	pairs    = tactus.NewQueue(club, "pairs", tactus.QueueOptions{RoundTripWeight: -1, Params: tables.With(table{Mode: "pairs"})})
)

type clubRoom struct{}

func openClubRoom(z *tactus.Zone) tactus.Match {
	listings.Publish(z, notice{tables.Of(z).Mode})
	if seats := tables.Of(z).Seats; seats > 0 {
		z.SetSeats(seats)
	}
	goTo.Handle(z, func(p *tactus.Player, to notice, _ tactus.Stamp[clock.NetworkTime]) { p.Move(to.Text) })
	return clubRoom{}
}

func (clubRoom) Tick(*tactus.Zone) {}

func (clubRoom) Join(z *tactus.Zone, p *tactus.Player) error {
	if tables.Of(z).Mode == "members" && p.From() != "" {
		return errors.New("members only")
	}
	return nil
}

func (clubRoom) MoveFailed(_ *tactus.Zone, p *tactus.Player, _ string, why *tactus.CloseError) {
	_ = goTo.SendTo(p, notice{why.Code})
}

type clubNode struct {
	*server.Server
	t   *testing.T
	url string
}

// newClub returns three servers that know each other. Nothing in them times out on a busy machine.
func newClub(t *testing.T) (nodes []*clubNode) {
	nats := natstest.Start(t)
	var members []*Node
	for range 3 {
		web := httptest.NewUnstartedServer(nil)
		node, err := Join(t.Context(), Options{NATS: nats, URL: web.Listener.Addr().String(), Logger: quiet, Lease: time.Minute})
		must(t, err)
		t.Cleanup(node.Close)
		rules := tactus.Rules{Game: club, Open: openClubRoom, Settings: tactus.Settings{Rate: 5, Timeout: time.Minute, Heartbeat: 5 * time.Second}}
		s, err := server.New(rules, server.Options{Cluster: node, Logger: quiet, Limits: server.Limits{HookTimeout: time.Minute, HelloTimeout: time.Minute}})
		must(t, err)
		web.Config.Handler = s
		web.Start()
		t.Cleanup(web.Close)
		t.Cleanup(func() { _ = s.Shutdown(t.Context()) })
		nodes = append(nodes, &clubNode{Server: s, t: t, url: web.URL})
		members = append(members, node)
	}
	await.Until(t, "the nodes know each other", func() bool {
		return !slices.ContainsFunc(members, func(n *Node) bool { return n.Stats().Nodes != 3 })
	})
	return nodes
}

// join may be called from any goroutine. After an error it returns nil.
func (n *clubNode) join(o client.Options) *client.Client {
	ctx, cancel := context.WithTimeout(n.t.Context(), time.Minute)
	defer cancel()
	o.Transport = "websocket"
	c, err := client.Dial(ctx, n.url, club, o)
	if err != nil {
		n.t.Errorf("joining through %s: %v", n.url, err)
		return nil
	}
	n.t.Cleanup(c.Close)
	return c
}

func (n *clubNode) createRoom(params table) string {
	code, err := n.CreateRoomWith(tables.With(params))
	must(n.t, err)
	return code
}

func awaitList(t *testing.T, c *client.Client, want string) {
	t.Helper()
	await.Until(t, "the list is "+want, func() (is bool) {
		c.Do(func(r *tactus.Replica) {
			rooms, _ := listings.Rooms(r)
			var lines []string
			for _, room := range rooms {
				lines = append(lines, fmt.Sprintf("%s %d/%d", room.Listing.Text, room.Players, room.Seats))
			}
			is = fmt.Sprint(lines) == want
		})
		return is
	})
}

func TestARushOfQuickMatchesThroughThreeNodesFillsTheRooms(t *testing.T) {
	t.Parallel()
	nodes := newClub(t)
	clients := make([]*client.Client, *rush)
	var joining sync.WaitGroup
	for i := range clients {
		joining.Go(func() {
			clients[i] = nodes[i%3].join(client.Options{QuickMatch: true, Params: tables.With(table{Seats: 6})})
		})
	}
	joining.Wait()
	if t.Failed() {
		return
	}
	sizes := map[string]int{}
	for _, c := range clients {
		sizes[zoneOf(c)]++
	}
	for _, n := range nodes {
		var partly []int
		for name := range n.Zones() {
			if sizes[name] != 6 {
				partly = append(partly, sizes[name])
			}
		}
		if len(partly) > 1 {
			t.Errorf("%s has rooms of %v", n.url, partly)
		}
		t.Logf("%s has %d rooms, and those that are not full have %v", n.url, len(n.Zones()), partly)
	}
	if most := slices.Max(slices.Collect(maps.Values(sizes))); most > 6 {
		t.Errorf("a room has %d players", most)
	}
}

func TestListsQuickMatchesAndPortalsReachAcrossNodes(t *testing.T) {
	t.Parallel()
	nodes := newClub(t)
	list := nodes[1].join(client.Options{Browse: true, Filter: listings.Where(notice{"tag"})})
	code := nodes[0].createRoom(table{Mode: "tag", Seats: 2})
	ada := nodes[2].join(client.Options{Room: code})
	awaitList(t, list, "[tag 1/2]")
	bob := nodes[1].join(client.Options{QuickMatch: true, Filter: listings.Where(notice{"tag"})})
	if zoneOf(bob) != code {
		t.Fatalf("a quick match has led to %s, and not to the other node's %s", zoneOf(bob), code)
	}
	awaitList(t, list, "[tag 2/2]")

	home := nodes[1].createRoom(table{})
	var failures []string
	cat := nodes[1].join(client.Options{Room: home, Setup: func(r *tactus.Replica) {
		goTo.On(r, func(n notice, _ tactus.Stamp[clock.Instant]) { failures = append(failures, n.Text) })
	}})
	for i, to := range []string{code, nodes[2].createRoom(table{Mode: "members"})} {
		cat.Do(func(r *tactus.Replica) { must(t, goTo.Send(r, notice{to})) })
		await.Until(t, "the move has failed", func() (has bool) {
			cat.Do(func(r *tactus.Replica) { has = len(failures) > i && r.Status() == tactus.Playing })
			return has
		})
	}
	if fmt.Sprint(failures) != "[full refused]" || zoneOf(cat) != home {
		t.Errorf("it is in %s after %v", zoneOf(cat), failures)
	}

	ada.Close()
	bob.Close()
	must(t, nodes[0].Post(code, func(z *tactus.Zone) { z.Close("over") }))
	awaitList(t, list, "[]")
}

func TestAQueueHasOneOwnerAndRefillsARoomOnAnyNode(t *testing.T) {
	t.Parallel()
	nodes := newClub(t)
	clients := make([]*client.Client, 6)
	var joining sync.WaitGroup
	for i := range clients {
		joining.Go(func() { clients[i] = nodes[i%3].join(client.Options{Queue: pairs}) })
	}
	joining.Wait()
	if t.Failed() {
		return
	}
	rooms := map[string][]*client.Client{}
	for _, c := range clients {
		rooms[zoneOf(c)] = append(rooms[zoneOf(c)], c)
	}
	if len(rooms) != 3 {
		t.Fatalf("six players are in %d rooms", len(rooms))
	}
	for name, players := range rooms {
		players[0].Close()
		if c := nodes[0].join(client.Options{Queue: pairs}); c == nil || zoneOf(c) != name {
			t.Fatalf("the seat in %s was not refilled", name)
		}
	}
}
