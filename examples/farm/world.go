package farm

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"time"

	"github.com/tactus-netcode/tactus"
)

// Ripe is a crop's last stage.
const Ripe = 4

const (
	hourLength   = 15 * time.Second
	firstHour    = 8
	portalRadius = 34
	firstSeeds   = 6
)

// A world is the game's side of one zone.
type world struct {
	Land
	door        Point  // where players appear
	beyond      string // the zone through the portal
	stageLength time.Duration
	plots       []Point
}

var worlds = map[string]world{
	Field: {
		Land: Land{Portal: Point{880, 400}}, door: Point{760, 400}, beyond: Grove,
		stageLength: 20 * time.Second, plots: rows(Point{330, 320}, 5, 3),
	},
	Grove: {
		Land: Land{Portal: Point{80, 400}, Well: Point{440, 320}}, door: Point{200, 400}, beyond: Field,
		stageLength: 20 * time.Minute, plots: rows(Point{620, 420}, 3, 2),
	},
}

func rows(first Point, across, down int) (all []Point) {
	for i := range across * down {
		all = append(all, Point{first.X + float64(i%across*80), first.Y + float64(i/across*76)})
	}
	return all
}

func open(z *tactus.Zone) tactus.Match {
	w := worlds[z.Name()]
	*land.Get(z) = w.Land
	if _, loaded := z.Loaded(); !loaded {
		for _, at := range w.plots {
			plots.Spawn(z, Plot{X: at.X, Y: at.Y})
		}
		w.age(z)
	}
	handleChores(z)
	return &w
}

// Wake brings a loaded world up to date in one pass, however long it was away.
func (w *world) Wake(z *tactus.Zone, _ time.Duration) error {
	for id, plot := range plots.All(z) {
		if plot.Stage < 0 || plot.Stage > Ripe {
			return fmt.Errorf("plot %d is at stage %d", id, plot.Stage)
		}
	}
	w.age(z)
	return nil
}

// age works out the hour and each crop's stage from the world's age, which includes its absences.
func (w *world) age(z *tactus.Zone) {
	now := z.Timeline().Elapsed
	hours := firstHour + int(now/hourLength)
	sky.Get(z).Day = 1 + hours/24
	sky.Get(z).Hour = hours % 24
	for _, plot := range plots.All(z) {
		if plot.Stage > 0 && plot.Stage < Ripe {
			plot.Stage = min(Ripe, 1+int((now-plot.SownAt)/w.stageLength))
		}
	}
}

// ripenedWithin counts the standing crops that have been ripe for less than a time.
func (w *world) ripenedWithin(z *tactus.Zone, d time.Duration) (count int) {
	for _, plot := range plots.All(z) {
		ripeAt := plot.SownAt + (Ripe-1)*w.stageLength
		if plot.Stage == Ripe && z.Timeline().Elapsed-ripeAt < d {
			count++
		}
	}
	return count
}

func (w *world) Join(z *tactus.Zone, p *tactus.Player) error {
	if w.beyond == "" {
		return errors.New("the farm has two zones: " + Field + " and " + Grove)
	}
	farmer := Farmer{X: w.door.X, Y: w.door.Y, Hue: int(crc32.ChecksumIEEE([]byte(p.Account())) % 360)}
	bag := bags.Get(p)
	var greeting Welcome
	if bag.SeenAt == 0 {
		bag.Seeds = firstSeeds
	} else if p.From() == "" {
		greeting.Away = max(0, z.Wall().Sub(bag.SeenAt))
		greeting.Ripened = w.ripenedWithin(z, greeting.Away)
	}
	bag.SeenAt = z.Wall()
	show(bag, &farmer)
	stick.Control(p, farmers.Spawn(z, farmer))
	return welcome.SendTo(p, greeting)
}

func (w *world) Tick(z *tactus.Zone) {
	w.age(z)
	for p := range z.Players() {
		bag := bags.Get(p)
		// A player keeps its seat for a while after it has gone, so only its inputs show that it is here.
		bag.SeenAt = z.Wall().Add(-p.SinceInput())
		show(bag, farmers.Get(z, p.Entity()))
		if near(z, p, w.Portal, portalRadius) {
			p.Move(w.beyond)
		}
	}
}

// show copies a bag, which stays on the server, into the fields that its player is sent.
func show(bag *Bag, f *Farmer) {
	f.Seeds = bag.Seeds
	f.Pumpkins = bag.Pumpkins
	f.WishAt = bag.WishAt
}

func near(z *tactus.Zone, p *tactus.Player, to Point, radius float64) bool {
	f := farmers.Get(z, p.Entity())
	return math.Hypot(f.X-to.X, f.Y-to.Y) <= radius
}
