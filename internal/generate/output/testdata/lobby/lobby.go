// Package lobby is a game with all that helps to find one, and with options that no page could run.
package lobby

import (
	"os"

	"github.com/tactus-netcode/tactus"
)

type (
	Dot   struct{ X float64 }
	Badge struct {
		Nick   string         `tactus:"len=16"`
		Skills map[string]int `tactus:"len=4"`
	}
	Table struct {
		Mode  string `tactus:"len=16"`
		Seats int    `tactus:"min=2,max=8"`
	}
	// Room and RoomList have names that the npm package has too.
	Room     struct{ Tables RoomList }
	RoomList struct{ Open int }
	// Secrets could not travel.
	Secrets struct{ Rank *float64 }
)

var (
	Game   = tactus.NewGame("lobby")
	_      = tactus.NewMovingKind(Game, "dot", glide)
	_      = tactus.NewJoinData[Badge](Game)
	params = tactus.NewParams[Table](Game)
	_      = tactus.NewListing[Room](Game)
	claims = tactus.NewClaims[Secrets](Game)
	_      = tactus.NewQueue(Game, "squad-2", tactus.QueueOptions{TeamSize: len(os.Args)})
	_      = tactus.NewQueue(Game, "duel", tactus.QueueOptions{Rating: rate, Params: params.With(Table{Mode: "a secret", Seats: 2})})

	rated int
)

func rate(p *tactus.Player) float64 {
	rated++
	return *claims.Of(p).Rank
}

func glide(step *tactus.Step, d *Dot) bool {
	d.X += step.DT()
	return true
}
