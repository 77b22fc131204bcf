// Package randomgo writes random Go programs in the subset that is translated to TypeScript. Its tests run each program
// in both languages, and compare all that it reports.
//
// The programs are valid by construction: an expression is made for a given type, from the variables in scope. These
// rules keep their results defined and make them end:
//
//   - A pointer, map, function or shape is never nil and a slice never empty, except inside a statement made for that.
//   - An int or uint stays near 2^40, and a float is brought into range before it becomes an integer.
//   - An expression that reads variables calls only what changes none of them.
//   - A loop has a small count, and a function calls only those that were finished before it.
//
// The programs import testdata/lib, which has the probe that they report to and the generic code that they instantiate.
package randomgo

import (
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
)

// Module is the path of the module that the programs belong in, beside the package lib.
const Module = "example.com/random"

// A Mode says which programs are made.
type Mode int

const (
	// Defined programs have one result in Go, and a translation must give it.
	Defined Mode = iota
	// Unguarded programs also let an int overflow, convert any float to an integer, keep using a slice after an append
	// to it, and read a variable beside a call that changes it. A translation may refuse or throw there, but must not
	// give another result.
	Unguarded
)

// A Program is one file of the package programs. Programs of different seeds declare different names.
type Program struct {
	Seed uint64
	// Entry names a func(*lib.Probe, uint32, float64, int64).
	Entry  string
	Source string
}

// New returns the program of a seed.
func New(seed uint64, mode Mode) Program {
	g := &generator{
		random:    rand.New(rand.NewPCG(seed, uint64(mode))),
		seed:      seed,
		unguarded: mode == Unguarded,
		interned:  map[string]*typ{},
		reporters: map[*typ]string{},
		taken:     map[string]bool{},
	}
	g.declareTypes()
	for range g.between(0, 2) {
		g.declareGlobal()
	}
	for range g.between(1, 3) {
		g.declareFunction()
	}
	entry := fmt.Sprintf("Program%d", seed)
	g.declareEntry(entry)
	return Program{Seed: seed, Entry: entry, Source: file(g.declarations)}
}

func file(declarations []string) string {
	body := strings.Join(declarations, "\n\n")
	head := "package programs\n\n"
	for _, imported := range []string{"cmp", "math", "math/bits", "math/rand/v2", "slices", "time", Module + "/lib"} {
		if strings.Contains(body, path.Base(strings.TrimSuffix(imported, "/v2"))+".") {
			head += fmt.Sprintf("import %q\n", imported)
		}
	}
	return head + "\n" + body + "\n"
}

// A generator writes one program.
type generator struct {
	random    *rand.Rand
	seed      uint64
	unguarded bool

	declarations []string
	// pool holds the types that variables have. It is small, so that they often meet.
	pool      []*typ
	interned  map[string]*typ
	functions []*function
	globals   []*variable
	reporters map[*typ]string
	// getter and changer are the types of the methods get and change, which any named type may have.
	getter, changer *typ
	taken           map[string]bool
	serial          int

	context
}

// next returns a number that the program has not used.
func (g *generator) next() int {
	g.serial++
	return g.serial
}

func (g *generator) declare(format string, args ...any) {
	g.declarations = append(g.declarations, fmt.Sprintf(format, args...))
}
