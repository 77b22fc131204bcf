package farm

import (
	"errors"
	"time"

	"github.com/tactus-netcode/tactus"
)

const (
	// reach is longer than the page's, since the server's farmer is a little behind the predicted one.
	reach        = 140
	wishCooldown = 30 * time.Minute
	wishSeeds    = 5
)

var errTooFar = errors.New("that is too far away")

// handleChores answers each request only once it is durable, so that no crash takes back what a player was told.
func handleChores(z *tactus.Zone) {
	tend.HandleLater(z, func(p *tactus.Player, chore Chore, reply func(struct{}, error)) {
		confirm(z, tendPlot(z, p, plots.Get(z, chore.Plot)), reply)
	})
	wish.HandleLater(z, func(p *tactus.Player, _ struct{}, reply func(struct{}, error)) {
		confirm(z, makeWish(z, p), reply)
	})
}

func confirm(z *tactus.Zone, refusal error, reply func(struct{}, error)) {
	if refusal != nil {
		reply(struct{}{}, refusal)
		return
	}
	z.Commit(func(err error) { reply(struct{}{}, err) })
}

func tendPlot(z *tactus.Zone, p *tactus.Player, plot *Plot) error {
	switch bag := bags.Get(p); {
	case plot == nil || !near(z, p, Point{plot.X, plot.Y}, reach):
		return errTooFar
	case plot.Stage == Ripe:
		plot.Stage = 0
		bag.Pumpkins++
		bag.Seeds++
	case plot.Stage > 0:
		return errors.New("it is still growing")
	case bag.Seeds == 0:
		return errors.New("you have no seeds: try the well in the grove")
	default:
		plot.Stage = 1
		plot.SownAt = z.Timeline().Elapsed
		bag.Seeds--
	}
	return nil
}

func makeWish(z *tactus.Zone, p *tactus.Player) error {
	bag := bags.Get(p)
	well := land.Get(z).Well
	switch {
	case well == Point{} || !near(z, p, well, reach):
		return errTooFar
	case z.Wall() < bag.WishAt:
		return errors.New("the well is not listening yet")
	}
	bag.Seeds += wishSeeds
	bag.WishAt = z.Wall().Add(wishCooldown)
	sky.Get(z).Stars = z.Cutscene(500 * time.Millisecond)
	return nil
}
