// Package farm is a world that lasts: crops that grow while nobody is there, a time of day, a well with a long
// cooldown, and a bag that follows its player through the portal between two zones.
//
// Run it with `tactus demo --game farm --data DIR`, or give [Rules], [Authenticate] and [Page] to a server.
//
// It is a package only so that the demo can run it. Its names may change in any release: copy it, and do not import it.
package farm

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/playout"
)

// The two zones. The field is the default one.
const (
	Field = "main"
	Grove = "grove"
)

// A Farmer is a player's avatar. It is not saved: what lasts is in the [Bag], which its owner fields show.
type Farmer struct {
	X, Y float64 `tactus:"lerp,step=0.1"`
	Hue  int

	Seeds, Pumpkins int              `tactus:"owner"`
	WishAt          clock.WallMillis `tactus:"owner"`
}

// A Plot is a patch of soil. Its stage is 0 if it is bare, and otherwise runs from 1 to [Ripe].
type Plot struct {
	X, Y  float64
	Stage int
	// SownAt is the world's age at sowing. That age goes on while the zone is closed, so the crop does too.
	SownAt time.Duration
}

// Sky is the time of day. It moves by whole hours, so that in between there is nothing to send.
type Sky struct {
	Day, Hour int
	// Stars is the cutscene that answers a wish.
	Stars playout.Cutscene `tactus:"transient"`
}

// Land is a zone's fixed places. A zone with no well has the zero Point for it.
type Land struct{ Portal, Well Point }

// A Point is a place on the ground.
type Point struct{ X, Y float64 }

// A Bag is what an account owns.
type Bag struct {
	Seeds, Pumpkins int
	// WishAt is when the well will next listen, and SeenAt when the player was last here.
	WishAt, SeenAt clock.WallMillis
}

// A Stick is the way that a player walks.
type Stick struct {
	DX, DY float64 `tactus:"min=-1,max=1,step=0.01"`
}

// A Chore is to sow a bare plot, or to harvest a ripe one.
type Chore struct{ Plot tactus.ID }

// A Welcome greets a player in each zone.
type Welcome struct {
	// Away is how long the player had been gone. It is zero for a newcomer, and for one who came through the portal.
	Away time.Duration
	// Ripened is how many crops ripened in that time, and are still to be harvested.
	Ripened int
}

// The game's declarations.
var (
	Game    = tactus.NewGame("farm")
	plots   = tactus.NewKind[Plot](Game, "plot").Persist()
	sky     = tactus.NewShared[Sky](Game, "sky").Persist()
	bags    = tactus.NewProfile[Bag](Game)
	land    = tactus.NewShared[Land](Game, "land")
	farmers = tactus.NewKind[Farmer](Game, "farmer")
	stick   = tactus.NewInput(Game, "stick", farmers, walk)
	welcome = tactus.NewMessage[Welcome](Game, "welcome", tactus.MessageOptions{})
	tend    = tactus.NewRequest[Chore, struct{}](Game, "tend")
	wish    = tactus.NewRequest[struct{}, struct{}](Game, "wish")
)

// walk runs on the server and, as prediction, in the page.
func walk(step *tactus.Step, f *Farmer, in Stick) {
	const speed = 190
	stride := speed * step.DT() / max(1, math.Hypot(in.DX, in.DY))
	f.X = min(max(f.X+in.DX*stride, 30), 930)
	f.Y = min(max(f.Y+in.DY*stride, 220), 580)
}

// Rules returns the game's rules.
func Rules() tactus.Rules {
	return tactus.Rules{
		Game: Game, Open: open, Settings: tactus.Settings{Rate: 10},
		SaveVersion: 1, Persists: func(zone string) bool { return zone == Field || zone == Grove },
	}
}

// Authenticate gives each token an account of its own, so the page needs no sign-in: it makes up a token and keeps it.
func Authenticate(_ context.Context, token string) (account string, err error) {
	if token == "" {
		return "", nil
	}
	sum := sha256.Sum256([]byte(token))
	return fmt.Sprintf("%x", sum[:12]), nil
}
