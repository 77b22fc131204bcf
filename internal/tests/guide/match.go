package game

import (
	"math"

	"github.com/tactus-netcode/tactus"
)

const coinCount = 5

type hello struct {
	Name string `tactus:"len=64"`
}

var (
	hellos = tactus.NewJoinData[hello](Game)
	rooms  = tactus.NewListing[struct{}](Game)
)

// Rules tell a server how to run the game.
var Rules = tactus.Rules{Game: Game, Open: open}

func open(z *tactus.Zone) tactus.Match {
	z.SetSeats(6)
	rooms.Publish(z, struct{}{})
	return match{}
}

// A match is the server's side of one zone, which is one running world. It has one goroutine, so it needs no locks.
type match struct{}

// Join gives a new player a body to steer.
func (match) Join(z *tactus.Zone, p *tactus.Player) error {
	x, y := randomPlace(z)
	Sticks.Control(p, Players.Spawn(z, Player{Name: hellos.Of(p).Name, X: x, Y: y}))
	return nil
}

// Tick runs after the players have moved.
func (match) Tick(z *tactus.Zone) {
	judgeShots(z)
	for id, coin := range Coins.All(z) {
		if player := playerOn(z, coin); player != nil {
			player.Score++
			Pickups.Emit(z, Pickup{X: coin.X, Y: coin.Y})
			Coins.Despawn(z, id)
		}
	}
	for Coins.Len(z) < coinCount {
		x, y := randomPlace(z)
		Coins.Spawn(z, Coin{X: x, Y: y})
	}
}

// playerOn returns a player that touches the coin, or nil.
func playerOn(z *tactus.Zone, coin *Coin) *Player {
	for _, player := range Players.All(z) {
		if math.Hypot(player.X-coin.X, player.Y-coin.Y) < PlayerRadius+CoinRadius {
			return player
		}
	}
	return nil
}

func randomPlace(z *tactus.Zone) (x, y float64) {
	const margin = 50
	return margin + (Width-2*margin)*z.Rand().Float64(), margin + (Height-2*margin)*z.Rand().Float64()
}
