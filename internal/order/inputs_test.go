package order

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/tactus-netcode/tactus/clock"
)

const (
	grace, window = 3, 10 // ticks
	maxFill       = 5
)

// A seat is one player's inputs on a server that has run some tick.
type seat struct {
	Inputs[clock.InputSequence]
	tick clock.Tick
}

func newSeat() *seat { return &seat{Inputs: Inputs[clock.InputSequence]{Stepped: 100}, tick: 100} }

func (s *seat) send(sequence clock.InputSequence, tick clock.Tick) Verdict {
	verdict, value := s.Admit(sequence, tick, Span{Closed: s.tick - grace, Last: s.tick + window})
	if value != nil {
		*value = sequence
	}
	return verdict
}

func (s *seat) step() (turns []Turn[clock.InputSequence]) {
	for s.tick++; ; {
		turn, ok := s.Next(Span{Closed: s.tick - grace, Last: s.tick}, maxFill)
		if !ok {
			return turns
		}
		turns = append(turns, turn)
	}
}

// run tells each turn of some ticks as tick:sequence, where the sequence 0 is a filled tick.
func (s *seat) run(ticks int) (told []string) {
	for range ticks {
		for _, turn := range s.step() {
			told = append(told, fmt.Sprintf("%d:%d%s", turn.Tick, turn.Value, map[bool]string{true: " dropped"}[turn.Dropped]))
		}
	}
	return told
}

func TestEarlyInputWaitsForItsTick(t *testing.T) {
	s := newSeat()
	want(t, "verdicts", []Verdict{s.send(2, 102), s.send(1, 101), s.send(2, 102), s.send(3, 111)}, Queued, Queued, Duplicate, TooFar)
	want(t, "first tick", s.run(1), "101:1")
	want(t, "second tick", s.run(1), "102:2")
	want(t, "a repeat, and the far one again", []Verdict{s.send(2, 102), s.send(3, 111)}, Stale, Queued)
}

func TestLateInputsCatchUpWithinTheGrace(t *testing.T) {
	s := newSeat()
	want(t, "waiting", s.run(2))
	s.send(1, 101)
	s.send(2, 102)
	s.send(3, 103)
	want(t, "catching up", s.run(1), "101:1", "102:2", "103:3")
}

func TestClosedTickIsFilledAndItsInputNeverRuns(t *testing.T) {
	s := newSeat()
	want(t, "filled", s.run(grace+1), "101:0")
	if verdict := s.send(1, 101); verdict != Expired || s.Acked != 1 {
		t.Errorf("verdict %v, acknowledged up to %d", verdict, s.Acked)
	}
	s.send(2, 102)
	want(t, "the next", s.run(1), "102:2")
}

func TestHoleHoldsLaterInputsOnlyUntilItCloses(t *testing.T) {
	s := newSeat()
	s.send(2, 102)
	want(t, "waiting for the lost one", s.run(grace))
	want(t, "giving it up", s.run(1), "101:0", "102:2")
	want(t, "its late repeat", []Verdict{s.send(1, 101)}, Stale)
}

func TestTicksThatTheClientSkippedAreFilledAtOnce(t *testing.T) {
	s := newSeat()
	s.send(1, 103)
	want(t, "turns", s.run(3), "101:0", "102:0", "103:1")
}

func TestLongStallFillsOnlyItsEnd(t *testing.T) {
	s := newSeat()
	s.tick = 199 + grace
	want(t, "turns", s.run(1), "196:0", "197:0", "198:0", "199:0", "200:0")
}

func TestFloodGainsNoStepsAndLittleMemory(t *testing.T) {
	s := newSeat()
	for sequence := range clock.InputSequence(10_000) {
		s.send(sequence+1, 101)
	}
	if s.queue.Len() > 4*(grace+window)+1 {
		t.Errorf("%d inputs wait", s.queue.Len())
	}
	want(t, "turns", s.run(1)[:3], "101:1", "101:2 dropped", "101:3 dropped")
}

func TestAbandonedInputsAreAcknowledgedAndNeverRun(t *testing.T) {
	s := newSeat()
	s.send(1, 101)
	s.Abandon()
	want(t, "a repeat", []Verdict{s.send(1, 101)}, Stale)
	want(t, "turns", s.run(grace+1), "101:0")
}

func TestWhateverArrivesEachTickIsSteppedOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newSeat()
		stepped, ran := s.Stepped, clock.InputSequence(0)
		for range 30 {
			for range rapid.IntRange(0, 4).Draw(t, "arrivals") {
				sequence := max(1, int(s.Acked)+rapid.IntRange(-2, 6).Draw(t, "sequence"))
				s.send(clock.InputSequence(sequence), s.tick.Add(rapid.Int64Range(-6, 12).Draw(t, "lead")))
			}
			for _, turn := range s.step() {
				if turn.Value != turn.Sequence || turn.Sequence != 0 && turn.Sequence <= ran {
					t.Fatalf("%+v comes after input %d", turn, ran)
				}
				ran = max(ran, turn.Sequence)
				if turn.Dropped {
					continue
				}
				stepped++
				if turn.Tick != stepped || turn.Tick > s.tick {
					t.Fatalf("in tick %d, %+v in place of tick %d", s.tick, turn, stepped)
				}
			}
			if stepped < s.tick-grace {
				t.Fatalf("in tick %d the player is held back at %d", s.tick, stepped)
			}
		}
	})
}
