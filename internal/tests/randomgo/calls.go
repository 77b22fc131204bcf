package randomgo

import "fmt"

// callFor calls something of the program's own that returns a type. It is pure, unless the expression is sequenced.
func (g *generator) callFor(t *typ) string {
	impure := g.sequenced && g.chance(70)
	return g.callReturning(t, impure)
}

func (g *generator) callReturning(t *typ, impure bool) string {
	signature := g.getter
	if impure {
		signature = g.changer
	}
	fits := func(f *typ) bool { return f.kind == funcKind && f.elem == t && f.impure == impure }
	return g.choose(
		choice{4, func() string {
			f := g.someFunction(func(f *function) bool { return len(f.results) == 1 && f.results[0] == t && f.impure == impure })
			if f == nil {
				return ""
			}
			return g.callOf(f)
		}},
		choice{when(signature.elem == t, 4), func() string { return g.applied(g.method(signature), signature) }},
		choice{when(signature.elem == t, 1), func() string { return g.methodExpressionCall(signature) }},
		choice{when(!g.leaf, 4), func() string { return g.withPlace(fits, reading, g.applied) }},
		choice{when(g.nesting > 0 && g.chance(15), 1), func() string {
			f := g.funcOf(g.someType(anyType), t, impure)
			return g.applied(g.closure(leafOf(f)), f)
		}},
	)
}

func (g *generator) someFunction(test func(*function) bool) *function {
	return pick(g, filter(g.functions, func(f *function) bool { return (f.leaf || !g.leaf) && (g.impure || !f.impure) && test(f) }))
}

func (g *generator) callOf(f *function) string {
	var args []string
	if f.impure {
		args = append(args, "o")
	}
	last := f.params[len(f.params)-1]
	for _, t := range f.params[:len(f.params)-1] {
		args = append(args, g.value(t))
	}
	switch {
	case f.variadic && g.chance(50):
		args = append(args, g.expression(g.sliceOf(last))+"...")
	case f.variadic:
		args = append(args, g.value(last), g.value(last))
	default:
		args = append(args, g.value(last))
	}
	return call(f.name, args...)
}

// applied calls a function value or a method, or returns "" if there is none.
func (g *generator) applied(callee string, signature *typ) string {
	switch {
	case callee == "":
		return ""
	case signature.impure:
		return call(callee, "o", g.value(signature.key))
	}
	return call(callee, g.value(signature.key))
}

// methodOf returns the name of the method with a signature, and how a type has it.
func methodOf(t, signature *typ) (string, receiver) {
	if signature.impure {
		return "change", t.change
	}
	return "get", t.get
}

// method selects get or change from some place, or returns "".
func (g *generator) method(signature *typ) string {
	name, _ := methodOf(signature, signature)
	on := func(how receiver, use access) func() string {
		has := func(t *typ) bool {
			_, found := methodOf(t, signature)
			return found == how
		}
		return func() string {
			return g.withPlace(has, use, func(text string, _ *typ) string { return g.implicit(text) + "." + name })
		}
	}
	return g.choose(
		choice{1, on(byValue, reading)},
		choice{1, on(byPointer, addressing)},
		choice{when(!g.leaf, 2), func() string {
			return g.withPlace(ofKind(shapeKind), reading, func(text string, _ *typ) string { return text + "." + name })
		}},
	)
}

func (g *generator) methodExpressionCall(signature *typ) string {
	t := g.someType(func(t *typ) bool { return t.get != noMethod })
	if t == nil {
		return ""
	}
	name, how := methodOf(t, signature)
	if how == byPointer || g.chance(30) {
		t = g.pointerTo(t)
	}
	args := []string{g.expression(t)}
	if signature.impure {
		args = append(args, "o")
	}
	return call(fmt.Sprintf("(%s).%s", t, name), append(args, g.value(signature.key))...)
}

func (g *generator) functionValue(t *typ) string {
	return g.choose(
		choice{3, func() string { return g.closure(leafOf(t)) }},
		choice{when(t == g.getter || t == g.changer, 3), func() string { return g.method(t) }},
		choice{when(t.key == t.elem && !t.impure, 1), func() string { return t.convert(fmt.Sprintf("lib.Same[%s]", t.key)) }},
		choice{when(!t.impure, 1), func() string { return fmt.Sprintf("lib.Always[%s, %s](%s)", t.key, t.elem, g.value(t.elem)) }},
	)
}

// genericCall instantiates pure generic code of the package lib.
func (g *generator) genericCall(t *typ) string {
	arithmetic := isNumber(t) && g.mayWrap(t)
	return g.choose(
		choice{2, func() string { return call("lib.Either", g.expression(boolType), g.expression(t), g.expression(t)) }},
		choice{1, func() string {
			other := g.someType(anyType)
			return fmt.Sprintf("lib.PairOf(%s, %s).Swapped().First", g.expression(other), g.expression(t))
		}},
		choice{when(isPlain(t), 1), func() string { return fmt.Sprintf("lib.Zero[%s]()", t) }},
		choice{when(isComparable(t), 1), func() string { return call("lib.Other", g.expression(t), g.expression(t), g.expression(t)) }},
		choice{when(arithmetic, 3), func() string { return call("lib.Blend", g.expression(t), g.expression(t)) }},
		choice{when(arithmetic, 2), func() string { return call("lib.Sum", g.expression(g.sliceOf(t))+"...") }},
		choice{when(arithmetic && t.kind == integerKind, 3), func() string { return call("lib.Scramble", g.expression(t), g.expression(uint8Type)) }},
		choice{when(arithmetic, 2), func() string { return fmt.Sprintf("lib.Convert[%s](%s)", t, g.expression(pick(g, integerTypes))) }},
		choice{when(t == g.getter.elem && !g.leaf, 3), func() string {
			return g.withPlace(func(t *typ) bool { return t.kind == shapeKind }, reading, func(text string, _ *typ) string {
				return fmt.Sprintf("lib.Apply[%s](%s.get, %s)", g.getter.key, text, g.value(g.getter.key))
			})
		}},
	)
}
