// Package writes finds where a program may write to the memory that a variable or a call's result leads to.
//
// It follows references through assignments, fields, elements and calls. It ignores the order of statements, and does
// not tell two values of one type apart, so it may report a write that never happens.
package writes

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/tactus-netcode/tactus/internal/generate/source"
)

// A Write is a place in the source that may change something.
type Write struct {
	Pos token.Pos
	// In is the innermost *ast.FuncDecl or *ast.FuncLit, or nil in a package variable's initialiser.
	In ast.Node
}

// A node holds references. It is a *types.Var (a variable or a field), an *ast.CallExpr, or one of the types below.
type node any

type (
	// A result is what a *ast.FuncDecl or *ast.FuncLit returns.
	result struct{ function ast.Node }
	// A slot is a parameter of all methods of one name.
	slot struct {
		method string
		index  int
	}
	// A pool is all places of one type that have no name.
	pool struct {
		role role
		of   string
	}
)

// The indexes of a slot that are no parameter.
const (
	receiverSlot = -1
	resultSlot   = -2
)

type role int

const (
	cells     role = iota // elements, and what pointers point to
	arguments             // of calls through function values
	results               // of those calls
)

// A Graph says where each reference of a program may flow, and which are written through.
type Graph struct {
	program *source.Program
	info    *types.Info
	edges   map[node][]node
	writes  map[node][]Write
	// typeArguments holds all that each type parameter is given.
	typeArguments map[*types.TypeParam][]types.Type
	in            ast.Node // the function that is being read
}

// Analyse reads all of a program but the standard library and Tactus.
func Analyse(program *source.Program) *Graph {
	g := &Graph{
		program: program,
		info:    program.Info,
		edges:   map[node][]node{},
		writes:  map[node][]Write{},

		typeArguments: typeArguments(program.Info),
	}
	for _, pkg := range program.Packages {
		if pkg.Library {
			continue
		}
		for _, file := range pkg.Files {
			ast.Inspect(file, g.visit)
		}
	}
	return g
}

// Variable returns the writes to a package variable, and to all that any variable leads to.
func (g *Graph) Variable(v *types.Var) []Write { return g.reach(v) }

// Result returns the writes to all that a call's result leads to.
func (g *Graph) Result(call *ast.CallExpr) []Write { return g.reach(call) }

func (g *Graph) reach(from node) []Write {
	var found []Write
	seen := map[node]bool{from: true}
	for queue := []node{from}; len(queue) > 0; queue = queue[1:] {
		found = append(found, g.writes[queue[0]]...)
		for _, next := range g.edges[queue[0]] {
			if !seen[next] {
				seen[next] = true
				queue = append(queue, next)
			}
		}
	}
	return found
}

func (g *Graph) flow(from []node, to node) {
	for _, n := range from {
		g.edges[n] = append(g.edges[n], to)
	}
}

func (g *Graph) write(through []node, at ast.Node) {
	for _, n := range through {
		g.writes[n] = append(g.writes[n], Write{Pos: at.Pos(), In: g.in})
	}
}

// loaded returns the node that a value of a type is loaded from. In generic code that stands for several pools.
func (g *Graph) loaded(r role, t types.Type) node {
	junction := new(pool)
	for _, shape := range g.shapes(t, 0, nil) {
		g.flow([]node{pool{r, shape}}, junction)
	}
	return junction
}

// stored returns the node that a value of a type is stored to.
func (g *Graph) stored(r role, t types.Type) node {
	junction := new(pool)
	for _, shape := range g.shapes(t, 0, nil) {
		g.flow([]node{junction}, pool{r, shape})
	}
	return junction
}
