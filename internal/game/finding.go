package game

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/matching"
	"github.com/tactus-netcode/tactus/internal/state"
)

// The names of a game's data, of which it has one each at most.
const (
	JoinData = "joinData"
	Params   = "params"
	Listing  = "listing"
)

// MaxMatch is the most players that a queue puts in one match.
const MaxMatch = 200

// A Queue matches players, and makes rooms for them.
type Queue struct {
	Declared
	Rules matching.Rules
	// Rating may be nil. Its argument is a player of the queue's zone.
	Rating func(player unsafe.Pointer) float64
	// Params is the JSON of its rooms' parameters.
	Params string
}

// DeclareData adds the game's [JoinData], [Params] or [Listing].
func (g *Game) DeclareData(name string, t reflect.Type) (*Payload, error) {
	if g.Data(name) != nil {
		return nil, errors.New("a game has only one")
	}
	d, err := describe(g, g.data, name, t, state.AsPayload)
	if err != nil {
		return nil, err
	}
	return g.addPayload(&g.data, d), nil
}

// Data returns nil if the game has not declared that.
func (g *Game) Data(name string) *Payload {
	i := slices.IndexFunc(g.data, func(p *Payload) bool { return p.Name == name })
	if i < 0 {
		return nil
	}
	return g.data[i]
}

// DeclareQueue adds a queue. Only its name is in the schema.
func (g *Game) DeclareQueue(name string) (*Queue, error) {
	d, err := describe(g, g.queues, name, reflect.TypeFor[struct{}](), state.AsPayload)
	if err != nil {
		return nil, err
	}
	if !isQueueName(name) {
		return nil, errors.New("its name must be up to 32 letters, digits, hyphens and underscores")
	}
	return g.addQueue(d), nil
}

func isQueueName(name string) bool {
	const allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	return name != "" && len(name) <= 32 && strings.Trim(name, allowed) == ""
}

func (g *Game) addQueue(d state.Declaration) *Queue {
	q := &Queue{Declared: Declared{Declaration: d, game: g, index: len(g.queues)}}
	g.queues = append(g.queues, q)
	return q
}

// SetRules checks a queue's rules, in which each zero has been replaced by its default.
func (q *Queue) SetRules(r matching.Rules) error {
	switch {
	case r.Teams < 1 || r.TeamSize < 1 || r.Teams > MaxMatch || r.TeamSize > MaxMatch || r.Seats() > MaxMatch:
		return fmt.Errorf("%d teams of %d are not 1 to %d players", r.Teams, r.TeamSize, MaxMatch)
	case math.IsNaN(r.Gap+r.GapPerSecond+r.MaxGap+r.RoundTripWeight) || math.IsInf(r.GapPerSecond+r.RoundTripWeight, 0):
		return errors.New("its gaps and its weight must be numbers")
	}
	q.Rules = r
	return nil
}

// Queues returns the queues.
func (g *Game) Queues() []*Queue { return g.queues }
