package findtest

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

var arrivals = flag.Int("arrivals", 1500, "how many players come to the queue")

// An arrival is one player's story.
type arrival struct {
	client         *netsim.Client
	party          int
	rating         float64
	cameAt, joined time.Duration
	cancelled      bool
	rooms          []string
	team           int
}

// A season is a queue for teams of three, with two players a second coming to it. Their ratings are normal, 1500 give
// or take 300. A tenth of the tickets are pairs and a twentieth are threes, and one in ten cancels within 20 s.
type season struct {
	*world
	random  *rand.Rand
	players map[string]*arrival
	parties int
	// giveUps are by the virtual second.
	giveUps map[time.Duration][]*arrival
}

func (s *season) arrive() {
	size := 1
	switch n := s.random.IntN(20); {
	case n == 0:
		size = 3
	case n < 3:
		size = 2
	}
	s.parties++
	rating := 1500 + 300*s.random.NormFloat64()
	cancels := s.random.IntN(10) == 0
	givesUpAt := s.Elapsed().Truncate(sec) + time.Duration(1+s.random.IntN(20))*sec
	for range min(size, *arrivals-len(s.players)) {
		account := fmt.Sprint("p", len(s.players))
		a := &arrival{party: s.parties, rating: math.Round(rating + 40*s.random.NormFloat64()), cameAt: s.Elapsed()}
		link := netsim.Link{RTT: time.Duration(20+s.random.IntN(100)) * ms, Loss: 0.01}
		o := netsim.ClientOptions{Queue: trios, FPS: 1, Party: tactus.Party{Code: fmt.Sprint(s.parties), Size: size}}
		a.client = s.JoinWith(fmt.Sprint(account, " ", a.rating), link, o)
		s.players[account] = a
		if cancels {
			s.giveUps[givesUpAt] = append(s.giveUps[givesUpAt], a)
		}
	}
}

func (s *season) join(z *tactus.Zone, p *tactus.Player) error {
	a := s.players[p.Account()]
	a.rooms = append(a.rooms, z.Name())
	a.joined = s.Elapsed()
	a.team, _ = p.Team()
	mates := slices.DeleteFunc(slices.Collect(z.Players()), func(other *tactus.Player) bool { return s.players[other.Account()].team != a.team })
	if len(mates) > 3 {
		s.t.Errorf("the room %s has a team of %d", z.Name(), len(mates))
	}
	return nil
}

// tick ends a match once it is whole, or has waited a minute to be.
func (s *season) tick(z *tactus.Zone) {
	if z.Stats().Players == 6 || z.Now().Sub(0) > time.Minute {
		z.Close("over")
	}
	s.log = nil
}

func TestEachOfManyArrivalsIsMatchedOnceOrStillWaitsAndNoPartyIsSplit(t *testing.T) {
	const seed = 1
	s := &season{random: rand.New(rand.NewPCG(seed, 2)), players: map[string]*arrival{}, giveUps: map[time.Duration][]*arrival{}}
	s.world = newWorld(t, func(r *tactus.Rules, o *netsim.Options) { o.Seed = seed })
	s.onJoin = s.join
	s.onTick = s.tick
	for next := time.Duration(0); len(s.players) < *arrivals; s.Run(100 * ms) {
		for next <= s.Elapsed() {
			s.arrive()
			next += time.Duration(s.random.ExpFloat64() * float64(600*ms))
		}
		for _, a := range s.giveUps[s.Elapsed()] {
			a.cancelled = len(a.rooms) == 0
			if a.cancelled {
				a.client.Close()
			}
		}
	}
	s.Run(5 * sec)

	rooms := map[string][]*arrival{}
	seats := map[int]string{}
	waiting, cancelled := 0, 0
	for account, a := range s.players {
		switch {
		case len(a.rooms) > 1:
			t.Errorf("seed %d: %s has joined %v", seed, account, a.rooms)
		case a.cancelled:
			// If its hello was on the way by then, it has joined and left, and its seat has been refilled.
			cancelled++
		case len(a.rooms) == 1:
			rooms[a.rooms[0]] = append(rooms[a.rooms[0]], a)
			seat := fmt.Sprint(a.rooms[0], " team ", a.team)
			if other, seen := seats[a.party]; seen && other != seat {
				t.Errorf("seed %d: %s is in %s, and its party in %s", seed, account, seat, other)
			}
			seats[a.party] = seat
		case a.client.Replica().Status() == tactus.Closed:
			t.Errorf("seed %d: %s is lost: %v", seed, account, a.client.Replica().Err())
		default:
			waiting++
		}
	}
	for account, a := range s.players {
		_, partyPlays := seats[a.party]
		if partyPlays && len(a.rooms) == 0 && !a.cancelled && a.client.Replica().Status() == tactus.Queued {
			t.Errorf("seed %d: %s waits, and its party plays", seed, account)
		}
	}
	if waiting > 50 || cancelled == 0 {
		t.Errorf("seed %d: %d still wait, and %d have cancelled", seed, waiting, cancelled)
	}
	t.Logf("%d players: %d matches, %d cancelled, %d still waiting", len(s.players), len(rooms), cancelled, waiting)
	report(t, rooms)
}

// report logs the table in docs/finding.md.
func report(t *testing.T, rooms map[string][]*arrival) {
	bounds := []float64{100, 200, 300, 500, math.Inf(1)}
	waits, leads := make([][]float64, len(bounds)), make([][]float64, len(bounds))
	for name, players := range rooms {
		var sizes [2]int
		var sums [2]float64
		low, high := math.Inf(1), math.Inf(-1)
		for _, a := range players {
			sizes[a.team]++
			sums[a.team] += a.rating
			low = min(low, a.rating)
			high = max(high, a.rating)
		}
		if max(sizes[0], sizes[1]) > 3 {
			t.Errorf("the room %s has teams of %v", name, sizes)
		}
		row := slices.IndexFunc(bounds, func(bound float64) bool { return high-low < bound })
		for _, a := range players {
			waits[row] = append(waits[row], (a.joined - a.cameAt).Seconds())
		}
		if len(players) == 6 {
			leads[row] = append(leads[row], math.Abs(sums[0]-sums[1])/3)
		}
	}
	for row, bound := range bounds {
		t.Logf("gap under %v: %d matches, waits of %.1f s and %.1f s (median, 90th percentile), teams %.0f apart (median)",
			bound, len(leads[row]), percentile(waits[row], 0.5), percentile(waits[row], 0.9), percentile(leads[row], 0.5))
	}
}

func percentile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)))]
}
