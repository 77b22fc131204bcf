package translate

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/tactus-netcode/tactus/internal/generate/source"
)

// A purpose is why a struct or an array is reached. Its value is the helper that gets one from a slice.
type purpose string

const (
	reading purpose = "at"
	editing purpose = "editAt"
	lending purpose = "lendAt"
)

// fieldPath returns the indexes that lead to the field which a selector names, or nil if it names none.
func (f *function) fieldPath(e *ast.SelectorExpr) []int {
	if selection := f.info.Selections[e]; selection != nil && selection.Kind() == types.FieldVal {
		return selection.Index()
	}
	return nil
}

// typeAlong returns the type of the field at the end of a path.
func typeAlong(t types.Type, path []int) types.Type {
	for _, index := range path {
		t = pointee(t).Underlying().(*types.Struct).Field(index).Type()
	}
	return t
}

// crossesPointer reports whether a value, or a field along a path from it, is a pointer.
func crossesPointer(t types.Type, path []int) bool {
	for i := range len(path) + 1 {
		if is[*types.Pointer](typeAlong(t, path[:i])) {
			return true
		}
	}
	return false
}

// along returns the field at the end of a path.
func (m *module) along(value code, t types.Type, path []int) code {
	for _, index := range path {
		m.admitType(types.Unalias(pointee(t)))
		part := m.mustField(pointee(t), index)
		value = value.member(part.name)
		t = part.t
	}
	return value
}

// access is expression, for a value that may be changed or pointed to.
func (f *function) access(e ast.Expr, why purpose) code {
	switch n := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		if path := f.fieldPath(n); path != nil {
			owner, t, index := f.owner(n, why)
			return f.along(owner, t, []int{index})
		}
	case *ast.IndexExpr:
		if isAggregate(f.typeOf(n)) {
			return f.indexed(n, why)
		}
	}
	return f.expression(e)
}

// owner returns the struct that holds a selected field, with its type and the field's index.
func (f *function) owner(e *ast.SelectorExpr, why purpose) (code, types.Type, int) {
	path := f.fieldPath(e)
	last := len(path) - 1
	t := f.typeOf(e.X)
	if crossesPointer(t, path[:last]) {
		why = reading
	}
	base := f.access(e.X, why)
	f.at = e.Sel.Pos()
	return f.along(base, t, path[:last]), pointee(typeAlong(t, path[:last])), path[last]
}

func (f *function) indexed(e *ast.IndexExpr, why purpose) code {
	switch t := pointee(f.typeOf(e.X)).Underlying().(type) {
	case *types.Slice:
		return call(string(why), f.expression(e.X), f.number(e.Index))
	case *types.Array:
		return f.array(e.X, why).index(f.arrayIndex(e.Index, t))
	case *types.Map:
		return f.entry(f.expression(e.X), f.mapKey(e.Index, t), t)
	}
	return f.byteOf(e)
}

// array returns an array, or the one that a pointer points to.
func (f *function) array(e ast.Expr, why purpose) code {
	if is[*types.Pointer](f.typeOf(e)) {
		return f.expression(e)
	}
	return f.access(e, why)
}

func (f *function) entry(from, key code, t *types.Map) code {
	return atom("entry<%s, %s>(%s, %s, %s)", f.keyType(t.Key()), f.tsType(t.Elem()), from, key, f.zero(t.Elem()))
}

func (f *function) arrayIndex(e ast.Expr, t *types.Array) code {
	if f.info.Types[e].Value != nil {
		return f.number(e)
	}
	return atom("inRange(%s, %d)", f.number(e), t.Len())
}

// address translates &e.
func (f *function) address(operand ast.Expr) code {
	e := ast.Unparen(operand)
	t := f.typeOf(e)
	if _, ok := e.(*ast.CompositeLit); ok {
		return f.allocated(f.expression(e), t)
	}
	if isAggregate(t) {
		return f.access(e, lending)
	}
	for _, l := range f.locations(e) {
		f.hazards.addressed[l.anywhere()] = true
	}
	if v, ok := f.info.Uses[source.NameIn(e)].(*types.Var); ok && source.IsGlobal(v) {
		// Nothing writes to it, so a copy will do.
		return f.allocated(f.variable(v), t)
	}
	switch n := e.(type) {
	case *ast.SelectorExpr:
		owner, of, index := f.owner(n, lending)
		return call("pointerTo", owner, named(quote(f.mustField(of, index).name)))
	case *ast.IndexExpr:
		if array, ok := pointee(f.typeOf(n.X)).Underlying().(*types.Array); ok {
			return call("pointerTo", f.array(n.X, lending), f.arrayIndex(n.Index, array))
		}
		return call("pointerAt", f.expression(n.X), f.number(n.Index))
	case *ast.StarExpr:
		return call("nonNil", f.expression(n.X))
	}
	return named(f.usage(f.rootVariable(e)).name)
}

// A place is something that can be assigned.
type place struct {
	get func() code
	set func(value code) code
	// direct is set if JavaScript can assign to what get returns.
	direct bool
	// keeps is set if the place takes the very object that it is given.
	keeps bool
}

// A keeper is given each operand of a place, and returns how to refer to it from then on.
type keeper func(operand code) code

func asItIs(operand code) code { return operand }

// keepIn returns a keeper that evaluates each operand once, in a line of its own.
func (f *function) keepIn(lines *[]string) keeper {
	return func(operand code) code {
		name := f.temporary()
		*lines = append(*lines, fmt.Sprintf("const %s = %s;", name, operand))
		return named(name)
	}
}

func (f *function) place(target ast.Expr, keep keeper) place {
	e := ast.Unparen(target)
	f.at = e.Pos()
	f.noteWrite(e)
	t := f.typeOf(e)
	if v, ok := f.info.ObjectOf(source.NameIn(e)).(*types.Var); ok && !v.IsField() {
		return f.placeAt(f.variable(v), t)
	}
	if operands := f.serverOperands(e); operands != nil {
		return f.serverPlace(e, operands, keep)
	}
	switch n := e.(type) {
	case *ast.SelectorExpr:
		owner, of, index := f.owner(n, editing)
		return f.placeAt(f.along(keep(owner), of, []int{index}), t)
	case *ast.IndexExpr:
		return f.elementPlace(n, keep)
	}
	return f.placeAt(dereferenced(keep(f.expression(e.(*ast.StarExpr).X)), t), t)
}

func (m *module) placeAt(at code, t types.Type) place {
	return place{
		get:    func() code { return at },
		set:    func(value code) code { return m.assigned(at, value, t) },
		direct: !isAggregate(t),
	}
}

func (f *function) elementPlace(e *ast.IndexExpr, keep keeper) place {
	switch t := pointee(f.typeOf(e.X)).Underlying().(type) {
	case *types.Array:
		array := keep(f.array(e.X, editing))
		return f.placeAt(array.index(keep(f.arrayIndex(e.Index, t))), t.Elem())
	case *types.Map:
		from := keep(f.expression(e.X))
		key := keep(f.mapKey(e.Index, t))
		return place{
			get:   func() code { return f.entry(from, key, t) },
			set:   func(value code) code { return call(from.member("set").text, key, value) },
			keeps: true,
		}
	}
	slice := keep(f.expression(e.X))
	index := keep(f.number(e.Index))
	if t := element(f.typeOf(e.X)); isAggregate(t) {
		return f.placeAt(call("editAt", slice, index), t)
	}
	return place{
		get: func() code { return call("at", slice, index) },
		set: func(value code) code { return call("setAt", slice, index, value) },
	}
}
