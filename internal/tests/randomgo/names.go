package randomgo

import (
	"fmt"
	"slices"
	"strings"
)

// awkwardNames are plain names in Go that mean something to JavaScript, or that a translator might use itself.
var awkwardNames = strings.Fields(`
	this class let function undefined null arguments eval await yield typeof void in of with do while static enum
	Math Number BigInt NaN Infinity Map Object Array JSON Error Pointer Slice
	value length constructor prototype toString valueOf __proto__ then
	at entry filled places quotient modulo truncate reslice sliceOf nonNil functions x X id ID Id größe`)

// globalName returns a name that no other program has.
func (g *generator) globalName(stem string) string {
	return fmt.Sprintf("%s%d_%d", stem, g.next(), g.seed)
}

// fieldName returns a name that no other field has, so that every field of an embedded struct is promoted.
func (g *generator) fieldName() string {
	name := pick(g, awkwardNames)
	if g.taken[name] || g.chance(60) {
		return fmt.Sprintf("%s%d", g.oneOf("f", "F"), g.next())
	}
	g.taken[name] = true
	return name
}

// newName returns a name that shadows nothing.
func (g *generator) newName() string { return fmt.Sprintf("v%d", g.next()) }

// localName returns a name that is free in the innermost block, and may shadow a variable outside it.
func (g *generator) localName() string {
	name := pick(g, awkwardNames)
	if len(g.variables) > 0 && g.chance(50) {
		name = pick(g, g.variables).name
	}
	declared := slices.ContainsFunc(g.variables[g.blockStart:], func(v *variable) bool { return v.name == name })
	if declared || g.chance(65) {
		return g.newName()
	}
	return name
}
