package writes

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// sources returns the nodes whose references an expression's value may hold.
func (g *Graph) sources(expression ast.Expr) []node {
	t := g.info.TypeOf(expression)
	if tuple, ok := t.(*types.Tuple); ok && !isCall(expression) {
		t = tuple.At(0).Type()
	}
	if !hasReferences(t) {
		return nil
	}
	switch e := ast.Unparen(expression).(type) {
	case *ast.Ident:
		return g.variable(e)
	case *ast.SelectorExpr:
		if g.info.Selections[e] == nil {
			return g.variable(e.Sel)
		}
		return g.selected(e)
	case *ast.IndexExpr:
		return append(g.sources(e.X), g.loaded(cells, t))
	case *ast.StarExpr:
		return append(g.sources(e.X), g.loaded(cells, t))
	case *ast.SliceExpr:
		if is[*types.Array](g.info.TypeOf(e.X)) {
			return g.address(e.X)
		}
		return g.sources(e.X)
	case *ast.TypeAssertExpr:
		return g.sources(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return g.address(e.X)
		}
		return append(g.sources(e.X), g.loaded(cells, t))
	case *ast.CallExpr:
		return []node{e}
	}
	return nil
}

func isCall(e ast.Expr) bool {
	_, ok := ast.Unparen(e).(*ast.CallExpr)
	return ok
}

func (g *Graph) variable(name *ast.Ident) []node {
	if v, ok := g.info.ObjectOf(name).(*types.Var); ok {
		return []node{v.Origin()}
	}
	return nil
}

// selected returns the sources of a field or of a method's receiver, with those of the embedded fields on the way.
func (g *Graph) selected(e *ast.SelectorExpr) []node {
	found := g.sources(e.X)
	t := g.info.TypeOf(e.X)
	for _, field := range g.path(e) {
		if is[*types.Pointer](t) {
			found = append(found, g.loaded(cells, element(t)))
		}
		found = append(found, field.Origin())
		t = field.Type()
	}
	return found
}

// path returns the fields that a selector passes through, and the one that it names.
func (g *Graph) path(e *ast.SelectorExpr) []*types.Var {
	selection := g.info.Selections[e]
	indexes := selection.Index()
	if selection.Kind() != types.FieldVal {
		indexes = indexes[:len(indexes)-1]
	}
	var fields []*types.Var
	t := selection.Recv()
	for _, i := range indexes {
		if is[*types.Pointer](t) {
			t = element(t)
		}
		field := core(t).(*types.Struct).Field(i)
		fields = append(fields, field)
		t = field.Type()
	}
	return fields
}

// address returns the nodes whose memory holds the place that an expression names.
func (g *Graph) address(e ast.Expr) []node {
	through, _ := g.locate(e)
	return through
}

// locate is address, and also says whether the place is reached through a reference.
func (g *Graph) locate(expression ast.Expr) (through []node, indirect bool) {
	switch e := ast.Unparen(expression).(type) {
	case *ast.Ident:
		return g.variable(e), false
	case *ast.SelectorExpr:
		if g.info.Selections[e] == nil {
			return g.variable(e.Sel), false
		}
		fields := g.path(e)
		if slices.ContainsFunc(fields[:len(fields)-1], isPointerField) {
			return g.selected(e), true
		}
		if is[*types.Pointer](g.info.TypeOf(e.X)) {
			return g.sources(e.X), true
		}
		return g.locate(e.X)
	case *ast.IndexExpr:
		if is[*types.Array](g.info.TypeOf(e.X)) {
			return g.locate(e.X)
		}
		return g.sources(e.X), true
	case *ast.StarExpr:
		return g.sources(e.X), true
	}
	return nil, false
}

func isPointerField(field *types.Var) bool { return is[*types.Pointer](field.Type()) }

// holder returns the node that keeps what is assigned to an expression, or nil.
func (g *Graph) holder(expression ast.Expr) node {
	switch e := ast.Unparen(expression).(type) {
	case *ast.Ident:
		if v, ok := g.info.ObjectOf(e).(*types.Var); ok {
			return v.Origin()
		}
		return nil
	case *ast.SelectorExpr:
		return g.holder(e.Sel)
	}
	return g.stored(cells, g.info.TypeOf(expression))
}

// expose notes that a pointer to a place exists, so that it can be loaded and stored without its name.
func (g *Graph) expose(e ast.Expr) {
	t := g.info.TypeOf(e)
	if !hasReferences(t) {
		return
	}
	if is[*types.Array](t) {
		g.flow(g.sources(e), g.stored(cells, element(t)))
	}
	g.flow(g.sources(e), g.stored(cells, t))
	g.flow([]node{g.loaded(cells, t)}, g.holder(e))
}
