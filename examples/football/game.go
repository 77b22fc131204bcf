// Package football is the game that `tactus demo --game football` runs: three a side, with bots in the empty seats.
//
// This file declares what travels. physics.go is the world step, which every client predicts, and web/game.ts is
// generated from both. match.go, seats.go and bot.go run only on the server.
//
// It is a package only so that the demo can run it. Its names may change in any release: copy it, and do not import it.
package football

import (
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
)

// Game holds the football's declarations, which its server and its Go clients share.
var Game = tactus.NewGame("football")

var (
	discs = tactus.NewKind[Disc](Game, "disc")
	balls = tactus.NewKind[Ball](Game, "ball")
	board = tactus.NewShared[Board](Game, "board")
	stick = tactus.NewInput[Disc, Stick](Game, "stick", discs, nil)
	_     = tactus.NewWorldStep(Game, play, discs, balls, board)

	kicks  = tactus.NewEvent[Kick](Game, "kick")
	clangs = tactus.NewEvent[Clang](Game, "clang")
	goals  = tactus.NewEvent[Goal](Game, "goal")

	entrants = tactus.NewJoinData[Entrant](Game)
	listing  = tactus.NewListing[Summary](Game)
)

// An Entrant is what a player says of itself as it joins. With no name it is a numbered guest.
type Entrant struct {
	Name string `tactus:"len=48"`
	// Team is the one that it gets if it has Picked, and if that has a seat.
	Team   Team `tactus:"min=0,max=1"`
	Picked bool
}

// A Summary is what the list of rooms shows of one.
type Summary struct {
	Phase Phase
	Score [2]int
	// Blue and Orange name the humans of each team.
	Blue, Orange string `tactus:"len=160"`
}

// A Team is one of the two sides.
type Team int

// Blue defends the goal on the left, and Orange the one on the right.
const (
	Blue Team = iota
	Orange
)

// A Body is something round that moves. The centre spot is at 0, 0.
type Body struct {
	Pos Vec `tactus:"lerp,step=0.05"`
	Vel Vec `tactus:"step=0.5"`
}

// A Disc is a footballer.
type Disc struct {
	Body Body
	Team Team
	// Place is its place in the line-up, from the striker at 0.
	Place int
	// Armed says that it kicks the ball as soon as that is in reach. It stays so until DisarmAt.
	Armed    bool
	DisarmAt clock.NetworkTime
	// KickAt is when it can next kick.
	KickAt clock.NetworkTime

	Name string `tactus:"len=48"`
	// Player is the ID of the human whose seat this is, or zero. Bot says that a bot steers it, if only for now.
	Player uint64
	Bot    bool
}

// A Ball is the ball.
type Ball struct {
	Body Body
	// TouchedBy is the disc of each team that touched it last.
	TouchedBy [2]tactus.ID
}

// A Stick is a player's controls for one tick.
type Stick struct {
	DX, DY float64 `tactus:"min=-1,max=1,step=0.0625"`
	Kick   bool    `tactus:"press"`
}

// A Phase is a part of a match.
type Phase int

// A match goes from Countdown to Playing, and then to Celebrating or FullTime. Both lead to another Countdown.
const (
	Countdown Phase = iota
	Playing
	Celebrating
	FullTime
)

// A Board is the state of the match.
type Board struct {
	Phase Phase
	// Until is when the phase ends. With the score level, Playing goes on until the next goal.
	Until clock.NetworkTime
	// Left is the playing time that was left when the clock last stopped.
	Left  time.Duration
	Score [2]int
	// KickOff is the team that starts nearer to the ball.
	KickOff Team
}

// A Kick is a disc kicking the ball. The world step emits it, so it shows at once.
type Kick struct {
	Disc tactus.ID
	At   Vec
}

// A Clang is the ball hitting a post.
type Clang struct{ At Vec }

// A Goal comes from the server alone, so nobody celebrates a mere prediction.
type Goal struct {
	Team Team
	// Scorer is empty for an own goal.
	Scorer string `tactus:"len=48"`
}
