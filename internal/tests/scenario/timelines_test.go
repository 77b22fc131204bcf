package scenario

import (
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
)

// These stories are about prediction without a world step: that both ends read the same, that what was predicted is
// squared with what happened, and that an entity passes smoothly between the predicted timeline and the view's.

type (
	Cart struct {
		X      float64 `tactus:"lerp"`
		Lean   float64
		Wait   time.Duration
		Cargo  int
		Newest tactus.ID
	}
	Rocket struct {
		X    float64 `tactus:"lerp"`
		Fuse int
	}
	Track struct {
		Slope float64 `tactus:"step=0.5"`
	}
	Lever struct {
		Pull bool `tactus:"press"`
	}
	Signal struct {
		Cargo int
		About tactus.ID
		X     float64
	}
)

// A yard is a game whose step each story supplies. Carts with no driver roll at the usual speed.
type yard struct {
	*netsim.World
	zone    *tactus.Zone
	carts   *tactus.Kind[Cart]
	rockets *tactus.Kind[Rocket]
	track   *tactus.Shared[Track]
	lever   *tactus.Input[Lever]
	signals *tactus.Event[Signal]

	ada    *netsim.Client
	driver *tactus.Player
	onTick func()

	emitted, heard, withdrawn []Signal
	story                     []tactus.Why
}

func newYard(t *testing.T, l netsim.Link, drive func(y *yard, step *tactus.Step, cart *Cart, pulled bool)) *yard {
	t.Helper()
	g := tactus.NewGame("yard")
	y := &yard{track: tactus.NewShared[Track](g, "track"), signals: tactus.NewEvent[Signal](g, "signal")}
	y.carts = tactus.NewMovingKind(g, "cart", func(step *tactus.Step, cart *Cart) bool {
		cart.X += speed * step.DT()
		return true
	})
	y.rockets = tactus.NewMovingKind(g, "rocket", func(step *tactus.Step, rocket *Rocket) bool {
		rocket.X += 10
		rocket.Fuse--
		if rocket.Fuse == 0 {
			y.signals.Emit(step, Signal{About: step.Entity(), X: rocket.X})
		}
		return rocket.Fuse > 0
	})
	y.lever = tactus.NewInput(g, "lever", y.carts, func(step *tactus.Step, cart *Cart, in Lever) { drive(y, step, cart, in.Pull) })
	var err error
	y.World, err = netsim.New(tactus.Rules{Game: g, Open: func(*tactus.Zone) tactus.Match { return yardMatch{y} }}, netsim.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	y.zone = y.Zone("")
	y.ada = y.Join("ada", l)
	r := y.ada.Replica()
	y.signals.On(r, func(s Signal, _ tactus.Occurrence) { y.heard = append(y.heard, s) })
	y.signals.OnWithdrawn(r, func(s Signal, _ tactus.Occurrence) { y.withdrawn = append(y.withdrawn, s) })
	y.rockets.OnChange(r, func(c tactus.Change, _ Rocket) { y.story = append(y.story, c.Why) })
	checkSprites(t, y.ada, y.carts)
	checkSprites(t, y.ada, y.rockets)
	t.Cleanup(func() {
		if err := y.Err(); err != nil {
			t.Error(err)
		}
	})
	y.Run(3 * sec)
	return y
}

type yardMatch struct{ *yard }

func (m yardMatch) Join(z *tactus.Zone, p *tactus.Player) error {
	m.driver = p
	m.lever.Control(p, m.carts.Spawn(z, Cart{}))
	return nil
}

func (m yardMatch) Tick(z *tactus.Zone) {
	for _, s := range m.signals.Emitted(z) {
		m.emitted = append(m.emitted, s)
	}
	if m.onTick != nil {
		m.onTick()
	}
}

func (y *yard) cart() *Cart { return y.carts.Get(y.zone, y.driver.Entity()) }

func (y *yard) hold(pulled bool) { _ = y.lever.Set(y.ada.Replica(), Lever{Pull: pulled}) }

func (y *yard) pull() {
	y.hold(true)
	y.hold(false)
}

func launch(fuse int) func(*yard, *tactus.Step, *Cart, bool) {
	return func(y *yard, step *tactus.Step, cart *Cart, pulled bool) {
		if pulled {
			cart.Newest = y.rockets.Spawn(step, Rocket{Fuse: fuse})
		}
	}
}

func roll(_ *yard, step *tactus.Step, cart *Cart, _ bool) { cart.X += speed * step.DT() }

func TestAStepReadsTheSameBitsAtBothEnds(t *testing.T) {
	y := newYard(t, far, func(y *yard, step *tactus.Step, cart *Cart, pulled bool) {
		cart.X += (y.track.Get(step).Slope + math.Copysign(50, cart.Lean)) * step.DT()
		cart.Wait -= time.Duration(step.DT() * float64(time.Second))
		if pulled && cart.Wait <= 0 {
			cart.Wait = 100 * ms
			y.signals.Emit(step, Signal{})
		}
	})
	y.track.Get(y.zone).Slope = 0.2
	y.cart().Lean = math.Copysign(0, -1)
	y.Run(sec)
	before := y.ada.Stats().Corrections
	y.hold(true)
	y.Run(10 * sec)
	y.hold(false)
	y.Run(sec)
	if corrections := y.ada.Stats().Corrections - before; corrections > 0 || len(y.heard) != len(y.emitted) || len(y.heard) < 70 {
		t.Errorf("%d corrections, and %d of the server's %d events heard", corrections, len(y.heard), len(y.emitted))
	}
}

func TestWhatACorrectionMovesByAFewTicksHappensOnce(t *testing.T) {
	// The later the nudge, the further the first prediction has got when the client hears of it.
	for at := 90; at < 100; at++ {
		for nudge := -4; nudge <= min(4, 99-at); nudge++ {
			y := newYard(t, far, func(y *yard, step *tactus.Step, cart *Cart, pulled bool) {
				if pulled {
					cart.Cargo++
				}
				if pulled && cart.Cargo == 100 {
					y.signals.Emit(step, Signal{X: float64(step.Tick())})
					y.rockets.Spawn(step, Rocket{Fuse: 1000})
				}
			})
			y.onTick = func() {
				if y.cart().Cargo == at {
					y.cart().Cargo += nudge
					y.onTick = nil
				}
			}
			y.hold(true)
			y.Run(5 * sec)
			isOnce := len(y.story) == 1 || slices.Equal(y.story, []tactus.Why{tactus.Predicted, tactus.Confirmed})
			if len(y.heard) != 1 || len(y.withdrawn) > 0 || !isOnce {
				t.Errorf("moved by %d at %d: heard %v, withdrew %v, and the rocket was %v", nudge, at, y.heard, y.withdrawn, y.story)
			}
		}
	}
}

func TestAnEventWithAWrongFieldIsReplacedOnce(t *testing.T) {
	y := newYard(t, far, func(y *yard, step *tactus.Step, cart *Cart, pulled bool) {
		if pulled {
			y.signals.Emit(step, Signal{Cargo: cart.Cargo})
		}
	})
	y.onTick = func() { y.cart().Cargo++ }
	y.Run(sec)
	y.pull()
	y.Run(sec)
	if len(y.heard) != 2 || y.heard[1] != y.emitted[0] || !slices.Equal(y.withdrawn, y.heard[:1]) {
		t.Errorf("the server emitted %v; the client heard %v, and withdrew %v", y.emitted, y.heard, y.withdrawn)
	}
}

func TestUnderLossNothingThatHappenedIsWithdrawn(t *testing.T) {
	y := newYard(t, netsim.Link{RTT: 60 * ms, Loss: 0.2, Burst: 2}, launch(2))
	for range 100 {
		y.pull()
		y.Run(130 * ms)
	}
	y.Run(3 * sec)
	if len(y.emitted) != 100 || len(y.heard) != 100 || y.ada.Stats().Withdrawn > 0 {
		t.Errorf("of %d bursts %d were heard, and %d things withdrawn", len(y.emitted), len(y.heard), y.ada.Stats().Withdrawn)
	}
}

func TestALostShotDoesNotHoldUpTheNext(t *testing.T) {
	y := newYard(t, netsim.Link{RTT: 30 * ms, DownLoss: 0.3}, func(y *yard, step *tactus.Step, _ *Cart, pulled bool) {
		if pulled {
			y.signals.Emit(step, Signal{})
		}
	})
	for shot := 1; shot <= 100; shot++ {
		y.pull()
		y.Run(50 * ms)
		if len(y.heard) != shot {
			t.Fatalf("%d of %d shots were heard at once", len(y.heard), shot)
		}
		y.Run(80 * ms)
	}
}

func TestAProjectileWhoseEndWasMispredictedComesBack(t *testing.T) {
	y := newYard(t, far, launch(3))
	y.onTick = func() {
		for _, rocket := range y.rockets.All(y.zone) {
			if rocket.X == 20 {
				rocket.Fuse = 60
			}
		}
	}
	y.pull()
	y.Run(sec)
	if drawn := len(maps.Collect(y.rockets.View(y.ada.Replica()))); drawn != 1 || len(y.withdrawn) != 1 {
		t.Errorf("%d rockets are drawn, after %v; the burst was withdrawn %d times", drawn, y.story, len(y.withdrawn))
	}
}

func TestAMotionsEventShowsWithItsEntityAndNamesIt(t *testing.T) {
	for _, fuse := range []int{1, 3, 30} {
		y := newYard(t, far, launch(fuse))
		found := 0
		y.signals.On(y.ada.Replica(), func(s Signal, _ tactus.Occurrence) {
			if rocket, ok := y.rockets.ViewOf(y.ada.Replica(), s.About); ok && rocket.Fuse == 0 {
				found++
			}
		})
		y.pull()
		y.Run(2 * sec)
		if s := y.ada.Stats(); found != 1 || len(y.heard) != 1 || s.Corrections+s.Withdrawn > 0 {
			t.Errorf("fuse %d: %d of %d bursts found their rocket; %d corrections, %d withdrawn", fuse, found, len(y.heard), s.Corrections, s.Withdrawn)
		}
	}
}

func TestAnEventComesBeforeTheDespawnOfItsEntity(t *testing.T) {
	for name, victim := range map[string]func(*yard) tactus.ID{
		"interpolated": func(y *yard) tactus.ID { return y.carts.Spawn(y.zone, Cart{}) },
		"predicted":    func(y *yard) tactus.ID { return y.driver.Entity() },
	} {
		y := newYard(t, far, roll)
		id := victim(y)
		y.Run(sec)
		found := false
		y.signals.On(y.ada.Replica(), func(Signal, tactus.Occurrence) { _, found = y.carts.ViewOf(y.ada.Replica(), id) })
		y.signals.EmitAbout(y.zone, id, Signal{})
		y.carts.Despawn(y.zone, id)
		y.Run(sec)
		if _, stays := y.carts.ViewOf(y.ada.Replica(), id); !found || stays {
			t.Errorf("%s: the event found the cart: %v, and it is still drawn: %v", name, found, stays)
		}
	}
}

func TestThePlayersEntityIsDrawnInEveryFrameOfARespawn(t *testing.T) {
	for _, predict := range []bool{true, false} {
		y := newYard(t, far, roll)
		y.ada.Replica().SetPrediction(predict)
		y.ada.OnFrame(func(r *tactus.Replica) {
			if _, ok := y.carts.ViewOf(r, r.Entity()); !ok {
				t.Fatalf("predicted: %v; the entity %d is not drawn", predict, r.Entity())
			}
		})
		y.carts.Despawn(y.zone, y.driver.Entity())
		y.lever.Control(y.driver, y.carts.Spawn(y.zone, Cart{}))
		y.Run(sec)
		if got := y.ada.Replica().Entity(); got != y.driver.Entity() {
			t.Errorf("predicted: %v; the client controls %d", predict, got)
		}
	}
}

func TestAnEntityNeverJumpsOrTurnsBackBetweenTimelines(t *testing.T) {
	y := newYard(t, far, roll)
	id := y.driver.Entity()
	var places []float64
	y.ada.OnFrame(func(r *tactus.Replica) {
		cart, _ := y.carts.ViewOf(r, id)
		places = append(places, cart.X)
	})
	// In the second round each change comes before the last is over.
	for _, pause := range []time.Duration{sec, 200 * ms} {
		for _, change := range []func(){
			y.driver.Release,
			func() { y.lever.Control(y.driver, id) },
			func() { y.ada.Replica().SetPrediction(false) },
			func() { y.ada.Replica().SetPrediction(true) },
		} {
			change()
			y.Run(pause)
		}
	}
	for i := 1; i < len(places); i++ {
		if moved := places[i] - places[i-1]; moved < -0.01 || moved > 2*speed/60 {
			t.Errorf("frame %d moved the cart by %.2f, and a usual one by %.2f", i, moved, speed/60)
		}
	}
}

func TestATicksTimeIsRightOrNotKnown(t *testing.T) {
	y := newYard(t, far, roll)
	times := map[clock.Tick]clock.NetworkTime{}
	y.onTick = func() { times[y.zone.Tick()] = y.zone.Now() }
	for _, rate := range []int{30, 10, 60, 20} {
		if err := y.zone.SetRate(rate); err != nil {
			t.Fatal(err)
		}
		y.Run(4 * sec)
	}
	known := 0
	for tick, want := range times {
		got, ok := y.ada.Replica().TimeOf(tick)
		_, sinceOK := y.ada.Replica().Since(tick)
		if ok && got != want || ok != sinceOK {
			t.Fatalf("tick %d was at %v, and the client says %v", tick, want, got)
		}
		if ok {
			known++
		}
	}
	if known < 100 {
		t.Errorf("only %d ticks are known", known)
	}
}
