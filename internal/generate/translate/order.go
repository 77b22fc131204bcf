package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/tactus-netcode/tactus/internal/generate/source"
)

// A read is an operand that is loaded from memory.
type read struct {
	operand   ast.Expr
	locations []location
	// before is the end of the innermost call that takes it as an argument, or else zero.
	before token.Pos
}

// An ordering holds the reads and calls of one statement. Go orders the calls among themselves, but not against the
// reads: in x + f(), x may be read after f has changed it. JavaScript always goes from left to right.
type ordering struct {
	*function
	reads   []read
	made    []*ast.CallExpr
	logical []*ast.BinaryExpr
}

// checkOrder refuses expressions whose value depends on that order. They must have been translated.
func (f *function) checkOrder(values ...ast.Expr) { f.checkAssignmentOrder(nil, values) }

// checkAssignmentOrder is checkOrder for a statement that also has targets, which it does not read.
func (f *function) checkAssignmentOrder(targets, values []ast.Expr) {
	if !slices.ContainsFunc(slices.Concat(targets, values), f.hasCall) {
		return
	}
	o := &ordering{function: f}
	for _, e := range targets {
		o.operands(e, token.NoPos)
	}
	for _, e := range values {
		o.load(e, token.NoPos)
	}
	for _, c := range o.made {
		for _, r := range o.reads {
			if !o.isOrdered(r, c) {
				f.later(func() { f.refuseConflict(r, c) })
			}
		}
	}
}

func (f *function) refuseConflict(r read, c *ast.CallExpr) {
	for e := range f.calls[c].all() {
		for _, w := range e.writes {
			if slices.ContainsFunc(r.locations, func(l location) bool { return f.overlap(l, w) }) {
				f.at = r.operand.Pos()
				f.refuse(fmt.Sprintf("%s may change %s, and Go leaves open which of the two is evaluated first",
					types.ExprString(c), types.ExprString(r.operand)), "make the call in a statement of its own")
			}
		}
	}
}

func (o *ordering) isOrdered(r read, c *ast.CallExpr) bool {
	at := r.operand.Pos()
	if encloses(c, at) && r.operand.End() <= c.End() || r.before.IsValid() && r.before <= c.End() {
		return true
	}
	if origin := resultUnder(r.operand); origin != nil && o.calls[origin] != nil && c.End() <= origin.End() {
		return true
	}
	return slices.ContainsFunc(o.logical, func(n *ast.BinaryExpr) bool {
		return encloses(n, at) && encloses(n, c.Lparen) && encloses(n.X, at) != encloses(n.X, c.Lparen)
	})
}

// resultUnder returns the call of f().X or *f(), which must have returned before its result is followed, or else nil.
func resultUnder(e ast.Expr) *ast.CallExpr {
	switch n := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return resultUnder(n.X)
	case *ast.StarExpr:
		return resultUnder(n.X)
	case *ast.CallExpr:
		return n
	}
	return nil
}

// load notes an expression whose value is used.
func (o *ordering) load(e ast.Expr, before token.Pos) {
	if tv := o.info.Types[e]; tv.Value != nil || tv.IsType() {
		return
	}
	o.note(e, o.changeable(e), before)
	o.operands(e, before)
}

// changeable returns the memory that an operand is loaded from, as far as a call could change it.
func (o *ordering) changeable(e ast.Expr) []location {
	whole := o.storage(e)
	if v, ok := o.info.Uses[source.NameIn(whole)].(*types.Var); ok && !v.IsField() && (source.IsGlobal(v) || !o.usage(v).escapes()) {
		return nil
	}
	switch n := whole.(type) {
	case *ast.CallExpr, *ast.CompositeLit, *ast.TypeAssertExpr:
		return nil
	case *ast.IndexExpr:
		if is[*types.Map](o.typeOf(n.X)) {
			// A map's entry is written as a whole.
			return o.locations(n)
		}
	}
	return o.locations(e)
}

func (o *ordering) note(e ast.Expr, locations []location, before token.Pos) {
	if len(locations) > 0 {
		o.reads = append(o.reads, read{e, locations, before})
	}
}

// operands notes what has to be loaded to compute an expression, or to find the place that it names.
func (o *ordering) operands(expression ast.Expr, before token.Pos) {
	e := ast.Unparen(expression)
	inPlace := o.addressedBy(e)
	switch n := e.(type) {
	case *ast.FuncLit:
		return
	case *ast.SelectorExpr:
		if path := o.fieldPath(n); path != nil && !crossesPointer(o.typeOf(n.X), path[:len(path)-1]) {
			inPlace = n.X
		}
		o.implicitLoads(n, before)
	case *ast.IndexExpr:
		if is[*types.Array](o.typeOf(n.X)) {
			inPlace = n.X
		}
	case *ast.BinaryExpr:
		if n.Op == token.LAND || n.Op == token.LOR {
			o.logical = append(o.logical, n)
		}
	case *ast.CallExpr:
		before = o.call(n, before)
	}
	ast.Inspect(e, func(node ast.Node) bool {
		if operand, ok := node.(ast.Expr); ok && operand == inPlace {
			o.operands(operand, before)
		} else if ok && operand != e {
			o.load(operand, before)
		}
		return node == e
	})
}

// implicitLoads notes what a selector loads through a pointer unasked: an embedded pointer, or a method's receiver.
func (o *ordering) implicitLoads(n *ast.SelectorExpr, before token.Pos) {
	selection := o.info.Selections[n]
	t := o.typeOf(n.X)
	if selection == nil || selection.Kind() == types.MethodExpr || isStep(t) {
		return
	}
	path := o.fieldPath(n)
	copiesReceiver := false
	if path == nil {
		var method *types.Func
		method, path = findMethod(t, selection.Obj())
		copiesReceiver = !takesPointer(method)
	} else {
		path = path[:len(path)-1]
	}
	for _, index := range path {
		owner := pointee(t).Underlying().(*types.Struct)
		t = owner.Field(index).Type()
		if !isAggregate(t) {
			o.note(n.X, o.leaves(fieldLocation(owner, index), t), before)
		}
	}
	if copiesReceiver && crossesPointer(o.typeOf(n.X), path) {
		o.note(n.X, o.leaves(anyPointee, pointee(t)), before)
	}
}

// call notes a call, and returns by when its arguments have been read.
func (o *ordering) call(n *ast.CallExpr, before token.Pos) token.Pos {
	if o.calls[n] != nil {
		o.made = append(o.made, n)
	}
	if o.info.Types[n.Fun].IsBuiltin() {
		name := source.NameIn(n.Fun).Name
		for _, argument := range n.Args {
			t := o.typeOf(argument)
			if name == "len" && is[*types.Map](t) || (name == "append" || name == "copy") && is[*types.Slice](t) && o.isCopiedFrom(n, argument) {
				o.note(argument, o.contents(t), before)
			}
		}
		return before
	}
	if o.info.Types[n.Fun].IsType() {
		return before
	}
	return n.End()
}

// isCopiedFrom reports whether an argument of append or copy is the source of the new elements.
func (o *ordering) isCopiedFrom(n *ast.CallExpr, argument ast.Expr) bool {
	return argument != n.Args[0] && (n.Ellipsis.IsValid() || source.NameIn(n.Fun).Name == "copy")
}

// hasCall reports whether evaluating an expression could do anything but compute a value.
func (f *function) hasCall(e ast.Expr) bool {
	found := false
	ast.Inspect(e, func(node ast.Node) bool {
		if n, ok := node.(*ast.CallExpr); ok && f.info.Types[n].Value == nil {
			callee := f.info.Types[n.Fun]
			found = found || !callee.IsType() && !(callee.IsBuiltin() && slices.Contains([]string{"len", "cap", "min", "max"}, source.NameIn(n.Fun).Name))
		}
		_, isLiteral := node.(*ast.FuncLit)
		return !isLiteral
	})
	return found
}
