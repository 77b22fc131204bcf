package matching

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func rules(teams, size int) Rules {
	return Rules{Teams: teams, TeamSize: size, Gap: 50, GapPerSecond: 10, MaxGap: 400, RoundTripWeight: 0.5}
}

// crowd returns tickets with the longest wait first. A fifth of them are parties.
func crowd(random *rand.Rand, n, teamSize int) []Ticket {
	tickets := make([]Ticket, n)
	for i := range tickets {
		tickets[i] = Ticket{
			Size: 1, Rating: 300 * random.NormFloat64(), RoundTrip: time.Duration(20+random.IntN(100)) * time.Millisecond,
			Waited: time.Duration(n-i) * 30 * time.Second / time.Duration(n),
		}
		if random.IntN(5) == 0 {
			tickets[i].Size = 1 + random.IntN(teamSize)
		}
	}
	return tickets
}

func TestEveryMatchIsWholeWithinItsGapAndUsesATicketOnce(t *testing.T) {
	matched := 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := Matcher{Rules: rules(1+random.IntN(4), 1+random.IntN(7))}
		tickets := crowd(random, random.IntN(200), m.TeamSize)
		vacancies := make([]Vacancy, random.IntN(5))
		for i := range vacancies {
			vacancies[i] = Vacancy{Free: 1 + random.IntN(m.TeamSize), Rating: 300 * random.NormFloat64()}
		}
		matches, refills := m.Pass(tickets, vacancies)
		uses := make([]int, len(tickets))
		for _, r := range refills {
			uses[r.Ticket]++
			v := &vacancies[r.Vacancy]
			v.Free -= tickets[r.Ticket].Size
			if v.Free < 0 || math.Abs(v.Rating-tickets[r.Ticket].Rating) > m.gapAfter(tickets[r.Ticket].Waited) {
				t.Fatalf("seed %d: %+v refills %+v", seed, tickets[r.Ticket], v)
			}
		}
		for _, match := range matches {
			matched++
			for _, p := range match {
				uses[p.Ticket]++
			}
			if fault := faultOf(&m.Rules, tickets, match); fault != "" {
				t.Fatalf("seed %d: %s", seed, fault)
			}
		}
		if slices.ContainsFunc(uses, func(n int) bool { return n > 1 }) {
			t.Fatalf("seed %d: a ticket is used twice", seed)
		}
	}
	if matched < 1000 {
		t.Errorf("only %d matches were made", matched)
	}
}

func faultOf(r *Rules, tickets []Ticket, match []Placement) string {
	sizes := make([]int, r.Teams)
	var ratings, delays []float64
	var waited time.Duration
	for _, p := range match {
		ticket := tickets[p.Ticket]
		sizes[p.Team] += ticket.Size
		ratings = append(ratings, ticket.Rating)
		delays = append(delays, float64(ticket.RoundTrip.Milliseconds())*r.RoundTripWeight)
		waited = max(waited, ticket.Waited)
	}
	spread := slices.Max(ratings) - slices.Min(ratings) + slices.Max(delays) - slices.Min(delays)
	switch {
	case slices.Min(sizes) != r.TeamSize || slices.Max(sizes) != r.TeamSize:
		return fmt.Sprintf("teams of %v, want %d", sizes, r.TeamSize)
	case spread > r.gapAfter(waited)+1e-3:
		return fmt.Sprintf("a spread of %g after %v", spread, waited)
	}
	return ""
}

func TestPartiesAreMatchedWheneverSomeOfThemFitTheTeams(t *testing.T) {
	for _, test := range []struct {
		teamSize int
		sizes    []int
		want     int
	}{
		{3, []int{1, 1, 1, 2, 2}, 1},
		{3, []int{2, 2, 2}, 0},
		{2, []int{1, 2, 2}, 1},
		{7, []int{3, 3, 2, 2, 2, 2}, 1},
		{5, []int{4, 4, 4, 3, 3, 2, 2}, 1},
		{5, []int{1, 1, 1, 1, 1, 1, 1, 1, 1}, 0},
	} {
		var tickets []Ticket
		for _, size := range test.sizes {
			tickets = append(tickets, Ticket{Size: size})
		}
		m := Matcher{Rules: rules(2, test.teamSize)}
		if matches, _ := m.Pass(tickets, nil); len(matches) != test.want {
			t.Errorf("parties of %v in teams of %d make %v", test.sizes, test.teamSize, matches)
		}
	}
}

func TestWhoeverHasWaitedLongestIsServedFirst(t *testing.T) {
	m := Matcher{Rules: rules(2, 1)}
	// The newcomer suits both, and is nearer to the second.
	tickets := []Ticket{{Size: 1, Rating: 0, Waited: 2 * time.Second}, {Size: 1, Rating: 100, Waited: time.Second}, {Size: 1, Rating: 60}}
	matches, _ := m.Pass(tickets, nil)
	if fmt.Sprint(matches) != "[[{2 0} {0 1}]]" {
		t.Errorf("the matches are %v", matches)
	}
	_, refills := m.Pass(tickets, []Vacancy{{Free: 1, Rating: 65}})
	if fmt.Sprint(refills) != "[{0 0}]" {
		t.Errorf("the refills are %v", refills)
	}
}

func TestTeamsAreEven(t *testing.T) {
	m := Matcher{Rules: rules(2, 3)}
	var tickets []Ticket
	// Dealing these best first gives 25 and 17.
	for _, rating := range []float64{12, 7, 7, 6, 6, 0} {
		tickets = append(tickets, Ticket{Size: 1, Rating: rating})
	}
	matches, _ := m.Pass(tickets, nil)
	var sums [2]float64
	for _, p := range matches[0] {
		sums[p.Team] += tickets[p.Ticket].Rating
	}
	if sums != [2]float64{19, 19} {
		t.Errorf("the teams' ratings add up to %v", sums)
	}
}

// BenchmarkPass takes 10,000 tickets and ten times as many in turns. In a rush nearly all are matched. In a jam few
// can be, since it has one single player to a thousand pairs, and teams of three.
func BenchmarkPass(b *testing.B) {
	for _, test := range []struct {
		name        string
		teamSize    int
		isAllPaired bool
	}{{"duels", 1, false}, {"rush", 5, false}, {"jam", 3, true}} {
		b.Run(test.name, func(b *testing.B) {
			var sizes [2][]Ticket
			var matchers [2]Matcher
			for i, n := range []int{10_000, 100_000} {
				sizes[i] = crowd(rand.New(rand.NewPCG(1, 0)), n, test.teamSize)
				for j := 0; test.isAllPaired && j < n; j++ {
					sizes[i][j].Size = min(1+j%1000, 2)
				}
				matchers[i].Rules = rules(2, test.teamSize)
			}
			var spent [2]time.Duration
			for b.Loop() {
				for i := range sizes {
					began := time.Now()
					matchers[i].Pass(sizes[i], nil)
					spent[i] += time.Since(began)
				}
			}
			b.ReportMetric(30*spent[0].Seconds()/float64(b.N), "of-a-tick")
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "ten-times")
		})
	}
}
