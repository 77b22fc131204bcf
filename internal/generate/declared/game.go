// Package declared finds a game's declarations in its source, and builds from them the schema that its server will have.
package declared

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/generate/source"
)

// A Sort is what a declaration declares, by the name of the function that does it.
type Sort string

// The sorts.
const (
	Kind       Sort = "NewKind"
	MovingKind Sort = "NewMovingKind"
	Shared     Sort = "NewShared"
	Input      Sort = "NewInput"
	Event      Sort = "NewEvent"
	Message    Sort = "NewMessage"
	Request    Sort = "NewRequest"
	WorldStep  Sort = "NewWorldStep"
	JoinData   Sort = "NewJoinData"
	Params     Sort = "NewParams"
	Listing    Sort = "NewListing"
	Queue      Sort = "NewQueue"
)

var sorts = []Sort{Kind, MovingKind, Shared, Input, Event, Message, Request, WorldStep, JoinData, Params, Listing, Queue}

// dataNames has the sorts that a game has one of at most, and their names in the schema.
var dataNames = map[Sort]string{JoinData: game.JoinData, Params: game.Params, Listing: game.Listing}

// A Game is what a program declares for one game.
type Game struct {
	Name    string
	Package *source.Package
	// Declarations are in the order of their names.
	Declarations []*Declaration
	// Schema is the JSON that the game's server sends.
	Schema string
	// World is the call of tactus.NewWorldStep, or nil. It has no name and no type.
	World *Declaration

	byVariable map[*types.Var]*Declaration
}

// A Declaration is one call such as tactus.NewKind.
type Declaration struct {
	Sort Sort
	Name string
	Call *ast.CallExpr
	// Type is nil for a queue.
	Type types.Type
	// Reply is set for a request, and Entity for an input.
	Reply, Entity types.Type
	// Step is the step function or motion, or nil.
	Step ast.Expr
	// Target is the kind that an input steers.
	Target *Declaration
	// Member is set for a kind or a shared state that the world step covers.
	Member bool
}

// Held returns the declaration that a package variable holds, or nil.
func (g *Game) Held(v *types.Var) *Declaration { return g.byVariable[v] }

// Has reports whether the game has a declaration of a sort.
func (g *Game) Has(sort Sort) bool {
	return slices.ContainsFunc(g.Declarations, func(d *Declaration) bool { return d.Sort == sort })
}

// Find returns the game of this name. With no name it returns the root package's game, or else the program's only one.
func Find(program *source.Program, name string) (*Game, error) {
	s := scan(program)
	call, err := s.chooseGame(name)
	if err != nil {
		return nil, err
	}
	g := &Game{Package: program.PackageAt(call.Pos()), byVariable: map[*types.Var]*Declaration{}}
	g.Name, _ = s.text(call.Args[0])
	byCall := map[*ast.CallExpr]*Declaration{}
	for _, c := range s.calls {
		d, err := s.declaration(c, call)
		if err != nil {
			return nil, err
		}
		switch {
		case d == nil:
		case d.Sort != WorldStep:
			g.Declarations = append(g.Declarations, d)
			byCall[c] = d
		case g.World != nil:
			return nil, s.refuse(c, "the game has a world step already, at "+program.Where(g.World.Call.Pos()), "give that one all the members")
		default:
			g.World = d
		}
	}
	for _, d := range g.Declarations {
		if d.Sort == Input {
			d.Target = byCall[s.origin(d.Call.Args[2])]
		}
	}
	if err := s.markMembers(g.World, byCall); err != nil {
		return nil, err
	}
	for v, value := range s.values {
		if d := byCall[s.origin(value)]; d != nil && s.assignments[v] == 1 {
			g.byVariable[v] = d
		}
	}
	slices.SortFunc(g.Declarations, func(a, b *Declaration) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Sort, b.Sort))
	})
	g.Schema, err = s.schema(g)
	return g, err
}

func (s *scanner) chooseGame(name string) (*ast.CallExpr, error) {
	var all, own []*ast.CallExpr
	var names []string
	for _, call := range s.calls {
		if s.callee(call) != "NewGame" {
			continue
		}
		called, _ := s.text(call.Args[0])
		names = append(names, fmt.Sprintf("%q", called))
		if name != "" && called != name {
			continue
		}
		all = append(all, call)
		if s.program.PackageAt(call.Pos()) == s.program.Root {
			own = append(own, call)
		}
	}
	if len(own) > 0 {
		all = own
	}
	switch {
	case len(names) == 0:
		return nil, errors.New("no game here: neither this package nor one that it imports calls tactus.NewGame")
	case len(all) != 1:
		return nil, fmt.Errorf("choose one game with --game: the program has %s", strings.Join(names, ", "))
	case !s.certain[all[0]]:
		return nil, s.uncertain(all[0])
	}
	if _, ok := s.text(all[0].Args[0]); !ok {
		return nil, s.refuse(all[0], "the game's name is not a constant", "write the name as a constant")
	}
	return all[0], nil
}

// declaration returns what a call declares in a game, or nil.
func (s *scanner) declaration(call, newGame *ast.CallExpr) (*Declaration, error) {
	sort := Sort(s.callee(call))
	if !slices.Contains(sorts, sort) {
		return nil, nil
	}
	owner := s.origin(call.Args[0])
	if owner != nil && owner != newGame && s.callee(owner) == "NewGame" {
		return nil, nil
	}
	if owner != newGame || !s.certain[call] {
		return nil, s.uncertain(call)
	}
	if sort == WorldStep {
		return &Declaration{Sort: sort, Call: call, Step: s.function(call.Args[1])}, nil
	}
	arguments := s.program.Info.Instances[calleeName(call)].TypeArgs
	if name, isData := dataNames[sort]; isData {
		return &Declaration{Sort: sort, Name: name, Call: call, Type: arguments.At(0)}, nil
	}
	name, ok := s.text(call.Args[1])
	if !ok {
		return nil, s.refuse(call, "the declaration's name is not a constant", "write the name as a constant")
	}
	if sort == Queue {
		// Its options are the server's alone, so they may be anything.
		return &Declaration{Sort: sort, Name: name, Call: call}, nil
	}
	d := &Declaration{Sort: sort, Name: name, Call: call, Type: arguments.At(0)}
	switch sort {
	case MovingKind:
		d.Step = s.function(call.Args[2])
	case Input:
		d.Entity = arguments.At(0)
		d.Type = arguments.At(1)
		d.Step = s.function(call.Args[3])
	case Request:
		d.Reply = arguments.At(1)
	}
	return d, nil
}

// function returns an argument that gives a function, or nil if that is nil.
func (s *scanner) function(e ast.Expr) ast.Expr {
	if s.program.Info.Types[e].IsNil() {
		return nil
	}
	return e
}

// markMembers marks the declarations that a world step is given.
func (s *scanner) markMembers(world *Declaration, byCall map[*ast.CallExpr]*Declaration) error {
	if world == nil {
		return nil
	}
	members := world.Call.Args[2:]
	if world.Step == nil || len(members) == 0 {
		return s.refuse(world.Call, "a world step needs a function and at least one member", "give it both")
	}
	for _, e := range members {
		d := byCall[s.origin(e)]
		if d == nil {
			return s.refuse(e, "which declaration of this game "+types.ExprString(e)+" holds is known only by running the program",
				"list the members one by one, each a package variable that is set once")
		}
		d.Member = true
	}
	return nil
}

func (s *scanner) text(e ast.Expr) (string, bool) {
	value := s.constant(e)
	if value == nil || value.Kind() != constant.String {
		return "", false
	}
	return constant.StringVal(value), true
}

func (s *scanner) uncertain(call *ast.CallExpr) error {
	return s.refuse(call, "what tactus."+s.callee(call)+" declares here is known only by running the program",
		"keep the game and its declarations in package variables, each set once: where it is declared, or directly in init")
}

func (s *scanner) refuse(at ast.Node, what, wayOut string) error {
	return &source.Refusal{Where: s.program.Where(at.Pos()), What: what, WayOut: wayOut}
}
