package twin

import (
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// A release is the game as a later server has it. What it adds sorts first, so every event and message has a new number.
type release struct {
	ships         *tactus.Kind[Ship]
	stick         *tactus.Input[Stick]
	alarms, bells *tactus.Event[Note]
	alerts, chat  *tactus.Message[Note]
}

func (r *release) Join(z *tactus.Zone, p *tactus.Player) error {
	r.stick.Control(p, r.ships.Spawn(z, Ship{}))
	if err := r.alerts.SendTo(p, Note{N: 5}); err != nil {
		return err
	}
	return r.chat.SendTo(p, Note{N: 6})
}

func (r *release) Tick(z *tactus.Zone) {
	r.alarms.Emit(z, Note{N: 7})
	r.bells.Emit(z, Note{N: 8})
}

// release replaces the zone with one of a later release, whose ships fly at a speed.
func (s *stage) release(stepsHash string, speed float64) {
	g := tactus.NewGame("twin")
	g.SetStepsHash(stepsHash)
	r := &release{
		ships:  tactus.NewKind[Ship](g, "ship"),
		alarms: tactus.NewEvent[Note](g, "alarm"),
		bells:  tactus.NewEvent[Note](g, "bell"),
		alerts: tactus.NewMessage[Note](g, "alert", tactus.MessageOptions{}),
		chat:   tactus.NewMessage[Note](g, "chat", tactus.MessageOptions{}),
	}
	r.stick = tactus.NewInput(g, "stick", r.ships, func(step *tactus.Step, ship *Ship, in Stick) {
		ship.VX = float64(in.DX) * speed
		ship.X += ship.VX * step.DT()
	})
	tactus.NewMovingKind(g, "bolt", fly)
	tactus.NewKind[Mote](g, "mine")
	tactus.NewKind[Mote](g, "drone")
	tactus.NewEvent[Note](g, "shot")
	tactus.NewMessage[Note](g, "wave", tactus.MessageOptions{Delivery: tactus.Unreliable, Stamped: true})
	tactus.NewMessage[Note](g, "goto", tactus.MessageOptions{Delivery: tactus.Intent})
	level := tactus.NewShared[Level](g, "level")
	ask := tactus.NewRequest[Note, Note](g, "ask")
	open := func(z *tactus.Zone) tactus.Match {
		level.Get(z).Speed = 12
		ask.Handle(z, func(_ *tactus.Player, n Note) (Note, error) { return Note{N: -n.N}, nil })
		return r
	}
	rules, err := zone.RulesOf(tactus.Rules{Game: g, Open: open, Settings: tactus.Settings{Rate: 10}})
	if err != nil {
		s.Fatal(err)
	}
	s.openZone(rules, clock.Epoch(8+len(s.conns)))
}

func (s *stage) holdRight() {
	input := Stick{DX: 1}
	s.call(func() { _ = stick.Set(s.replica(), input) }, "input", plain(input))
}

func releaseAddsDeclarations(s *stage) {
	s.run(500 * ms)
	s.holdRight()
	s.release("first", 12)
	s.drop()
	clear(s.seen)
	s.run(2 * time.Second)
	s.wantPlaying("webtransport", 0)
	ship, _ := ships.ViewOf(s.replica(), s.replica().Entity())
	if s.seen["chat"] != 1 || s.seen["bell"] < 10 || s.seen["shot"]+s.seen["outdated"] > 0 || ship.VX != 12 {
		s.Errorf("the ship is %+v, and the game was told %v", ship, s.seen)
	}
}

func moveLeadsToAnotherRelease(s *stage) {
	s.askDuringMove()
	s.release("first", 12)
	s.run(time.Second)
	if s.seen["reply"] != 1 || s.seen["missed"] > 0 {
		s.Errorf("the client ended with %+v, and the game was told %v", s.core.Ended(), s.seen)
	}
}

func releaseChangesSteps(s *stage) {
	s.run(500 * ms)
	s.holdRight()
	s.release("second", 30)
	s.drop()
	s.run(2 * time.Second)
	s.wantPlaying("webtransport", 0)
	if corrections := s.core.Stats().Corrections; s.seen["outdated"] != 1 || corrections > 0 {
		s.Errorf("after %d corrections, the game was told %v", corrections, s.seen)
	}
	// The release is taken back, and prediction returns.
	s.release("first", 12)
	s.drop()
	s.run(time.Second)
	s.wantPlaying("webtransport", 0)
}
