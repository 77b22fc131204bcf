// Package arena is the game that `tactus demo` runs: ships that fight among walls, in rounds.
//
// This file declares what travels. move.go is the part that clients predict, and web/game.ts is generated from both.
//
// It is a package only so that the demo can run it. Its names may change in any release: copy it, and do not import it.
package arena

import (
	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/playout"
)

// Game holds the arena's declarations, which its server and its Go clients share.
var Game = tactus.NewGame("arena")

var (
	ships = tactus.NewKind[Ship](Game, "ship")
	bolts = tactus.NewMovingKind(Game, "bolt", fly)
	level = tactus.NewShared[Level](Game, "level")
	round = tactus.NewShared[Round](Game, "round")
	stick = tactus.NewInput(Game, "stick", ships, move)

	shots   = tactus.NewEvent[Shot](Game, "shot")
	hits    = tactus.NewEvent[Hit](Game, "hit")
	kills   = tactus.NewEvent[Kill](Game, "kill")
	rewinds = tactus.NewEvent[Rewind](Game, "rewind")

	say   = tactus.NewRequest[Words, Line](Game, "say")
	lines = tactus.NewMessage[Line](Game, "line", tactus.MessageOptions{})

	entrants = tactus.NewJoinData[Entrant](Game)
	listing  = tactus.NewListing[Summary](Game)
)

// An Entrant is what a player says of itself as it joins. With no name it is given a call sign.
type Entrant struct {
	Name string `tactus:"len=48"`
	Bot  bool
}

// A Summary is what the list of rooms shows of one.
type Summary struct {
	// People are the first few pilots who are not bots.
	People   []Pilot `tactus:"len=4"`
	Bots     int
	Fighting bool
	TopScore int
}

// A Ship is what a player flies. With no HP it is a wreck, which still steers until it respawns.
type Ship struct {
	X      float64 `tactus:"lerp,step=0.05,vel=VX"`
	Y      float64 `tactus:"lerp,step=0.05,vel=VY"`
	VX, VY float64 `tactus:"lerp,step=1"`
	Aim    float64 `tactus:"angle,step=0.01"`
	HP     int
	Score  int
	Pilot  Pilot
	// SafeUntil is when the shield of a new ship ends.
	SafeUntil clock.NetworkTime
	// Away says that the player's connection has dropped.
	Away bool
	// BeamAt, BoltAt and DashAt are when each is next ready.
	BeamAt, BoltAt, DashAt clock.NetworkTime `tactus:"owner"`
}

// A Pilot is how a player is shown.
type Pilot struct {
	Name string `tactus:"len=48"`
	Hue  int    `tactus:"min=0,max=359"`
	Bot  bool
}

// A Stick is a player's controls for one tick.
type Stick struct {
	DX, DY           float64 `tactus:"min=-1,max=1,step=0.125"`
	Aim              float64 `tactus:"angle,hold"`
	Beam, Bolt, Dash bool    `tactus:"press"`
}

// A Bolt is the slow weapon, which bounces off walls.
type Bolt struct {
	X, Y   float64 `tactus:"lerp,step=0.05"`
	VX, VY float64 `tactus:"step=1"`
	Ship   tactus.ID
	Hue    int
	EndsAt clock.NetworkTime
}

// A Level is the floor and its walls.
type Level struct {
	Width, Height float64
	Walls         []Wall `tactus:"len=32"`
}

// A Wall is a rectangle, from its top left corner.
type Wall struct{ X, Y, W, H float64 }

// A Round counts down to Start, and is fought until EndsAt.
type Round struct {
	Start  playout.Cutscene
	EndsAt clock.NetworkTime
	// Winner won the round before. It has no name after a draw.
	Winner Pilot
}

// A Shot is a beam leaving a ship.
type Shot struct {
	Ship      tactus.ID
	X, Y, Aim float64
	At        clock.NetworkTime
}

// A Hit is damage done.
type Hit struct {
	By, Ship tactus.ID
	Damage   int
}

// A Kill is a line of the kill feed.
type Kill struct {
	By, Victim Pilot
	Ship       tactus.ID
	Weapon     string `tactus:"len=8"`
}

// A Rewind tells a shooter how the server judged the Shot fired At a time, by the ship nearest to the beam.
type Rewind struct {
	At   clock.NetworkTime
	Ship tactus.ID
	// X and Y are where the server rewound that ship to, and LiveX and LiveY are where it was by then.
	X, Y, LiveX, LiveY float64
}

// Words are what a player types.
type Words struct {
	Text string `tactus:"len=400"`
}

// A Line is a line of chat.
type Line struct {
	From   Pilot
	Text   string `tactus:"len=400"`
	SentAt clock.WallMillis
}
