// Hidden has one game for each way to read a field that stays on the server. The comment on the refused line gives the
// game and part of the message.
package main

import (
	"slices"

	"github.com/tactus-netcode/tactus"
)

type Engine struct {
	Power float64
	wear  float64
}

type Badge struct {
	Number int
	rank   int
}

type Brain struct{ Mood float64 }

func (b Brain) isCalm() bool { return b.Mood == 0 }

type Ship struct {
	X       float64
	Luck    float64 `tactus:"-"`
	Brain   `tactus:"-"`
	Badge   Badge
	Engines [2]Engine
	Spares  []Engine `tactus:"len=2"`
	home    *Brain
	log     []float64
	hops    int
}

type Level struct {
	Width float64
	seed  float64
}

type Stick struct {
	Push   float64
	Forged bool `tactus:"-"`
}

func main() {}

var (
	tagged = tactus.NewGame("tagged")
	_      = tactus.NewMovingKind(tagged, "ship", func(_ *tactus.Step, s *Ship) bool {
		s.Luck = 1
		return s.Luck > 0 // tagged: the field Luck of main.Ship stays on the server
	})
)

var (
	copied = tactus.NewGame("copied")
	_      = tactus.NewMovingKind(copied, "ship", func(_ *tactus.Step, s *Ship) bool {
		fleet := map[int][]Ship{0: {*s}}
		return isLucky(fleet[0][0])
	})
)

func isLucky(s Ship) bool {
	return s.Luck > 0 // copied: the field Luck
}

var (
	nested = tactus.NewGame("nested")
	_      = tactus.NewMovingKind(nested, "ship", func(_ *tactus.Step, s *Ship) bool {
		return slices.ContainsFunc(s.Spares, func(e Engine) bool {
			return e.wear > 0 // nested: the field wear of main.Engine
		})
	})
)

var (
	promoted = tactus.NewGame("promoted")
	_        = tactus.NewMovingKind(promoted, "ship", func(_ *tactus.Step, s *Ship) bool {
		return s.Mood > 0 // promoted: the field Brain
	})
	method = tactus.NewGame("method")
	_      = tactus.NewMovingKind(method, "ship", func(_ *tactus.Step, s *Ship) bool {
		return s.isCalm() // method: the field Brain
	})
	boxed = tactus.NewGame("boxed")
	_     = tactus.NewMovingKind(boxed, "ship", func(_ *tactus.Step, s *Ship) bool {
		var calm interface{ isCalm() bool } = s
		return calm.isCalm() // boxed: the field Brain
	})
)

var (
	pointed = tactus.NewGame("pointed")
	_       = tactus.NewMovingKind(pointed, "ship", func(_ *tactus.Step, s *Ship) bool {
		luck := &s.Luck // pointed: the field Luck
		return *luck > 0
	})
	counted = tactus.NewGame("counted")
	_       = tactus.NewMovingKind(counted, "ship", func(_ *tactus.Step, s *Ship) bool {
		s.hops++ // counted: the field hops
		return true
	})
	followed = tactus.NewGame("followed")
	_        = tactus.NewMovingKind(followed, "ship", func(_ *tactus.Step, s *Ship) bool {
		s.home.Mood = 1 // followed: the field home
		return true
	})
	indexed = tactus.NewGame("indexed")
	_       = tactus.NewMovingKind(indexed, "ship", func(_ *tactus.Step, s *Ship) bool {
		s.log[0] = 1 // indexed: the field log
		return true
	})
)

var (
	compared = tactus.NewGame("compared")
	_        = tactus.NewMovingKind(compared, "ship", func(_ *tactus.Step, s *Ship) bool {
		return s.Engines == [2]Engine{} // compared: the field wear
	})
	searched = tactus.NewGame("searched")
	_        = tactus.NewMovingKind(searched, "ship", func(_ *tactus.Step, s *Ship) bool {
		return slices.Contains(s.Spares, s.Engines[0]) // searched: the field wear
	})
	keyed = tactus.NewGame("keyed")
	_     = tactus.NewMovingKind(keyed, "ship", func(_ *tactus.Step, s *Ship) bool {
		return map[Badge]bool{}[s.Badge] // keyed: the field rank
	})
	unboxed = tactus.NewGame("unboxed")
	_       = tactus.NewMovingKind(unboxed, "ship", func(_ *tactus.Step, s *Ship) bool {
		return any(s.Engines[0]) == any(s.Engines[1]) // unboxed: the field wear
	})
)

type motor Engine

type openEngine struct {
	Power float64 `json:"power"`
	wear  float64
}

var (
	renamed = tactus.NewGame("renamed")
	_       = tactus.NewMovingKind(renamed, "ship", func(_ *tactus.Step, s *Ship) bool {
		return motor(s.Engines[0]).wear > 0 // renamed: the field wear
	})
	converted = tactus.NewGame("converted")
	_         = tactus.NewMovingKind(converted, "ship", func(_ *tactus.Step, s *Ship) bool {
		return (*openEngine)(&s.Engines[0]).wear > 0 // converted: cannot be converted
	})
)

var (
	shared = tactus.NewGame("shared")
	level  = tactus.NewShared[Level](shared, "level")
	_      = tactus.NewMovingKind(shared, "ship", func(step *tactus.Step, _ *Ship) bool {
		l := *level.Get(step)
		return l.seed > 0 // shared: the field seed of main.Level
	})
	input = tactus.NewGame("input")
	ships = tactus.NewKind[Ship](input, "ship")
	_     = tactus.NewInput(input, "stick", ships, func(_ *tactus.Step, s *Ship, in Stick) {
		if in.Forged { // input: the field Forged of main.Stick
			s.X = 0
		}
	})
)
