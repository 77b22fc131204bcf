package writes

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/tactus-netcode/tactus/internal/generate/source"
)

func (g *Graph) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.FuncDecl:
		g.declaration(n)
		return false
	case *ast.FuncLit:
		signature := g.info.TypeOf(n).(*types.Signature)
		g.asValue(signature, result{n})
		g.body(n, signature, n.Body)
		return false
	case *ast.AssignStmt:
		for i, target := range n.Lhs {
			g.assign(target, g.sources(n.Rhs[min(i, len(n.Rhs)-1)]))
		}
	case *ast.ValueSpec:
		for i := 0; i < len(n.Names) && len(n.Values) > 0; i++ {
			g.store(n.Names[i], g.sources(n.Values[min(i, len(n.Values)-1)]))
		}
	case *ast.IncDecStmt:
		g.assign(n.X, nil)
	case *ast.RangeStmt:
		g.rangeOver(n)
	case *ast.ReturnStmt:
		for _, value := range n.Results {
			g.flow(g.sources(value), result{g.in})
		}
	case *ast.SendStmt:
		g.flow(g.sources(n.Value), g.stored(cells, element(g.info.TypeOf(n.Chan))))
	case *ast.TypeSwitchStmt:
		g.typeSwitch(n)
	case *ast.CompositeLit:
		g.literal(n)
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			g.expose(n.X)
		}
	case *ast.SelectorExpr:
		g.receiver(n)
	case *ast.CallExpr:
		g.call(n)
	}
	return true
}

func (g *Graph) declaration(d *ast.FuncDecl) {
	f, ok := g.info.Defs[d.Name].(*types.Func)
	if !ok || d.Body == nil {
		return
	}
	signature := f.Signature()
	g.asValue(signature, result{d})
	if signature.Recv() != nil {
		g.flow([]node{slot{f.Name(), receiverSlot}}, signature.Recv())
		// A method expression, such as (*T).M, takes its receiver as an argument.
		g.flow([]node{g.loaded(arguments, signature.Recv().Type())}, signature.Recv())
		g.flow([]node{result{d}}, slot{f.Name(), resultSlot})
		for i := range signature.Params().Len() {
			g.flow([]node{slot{f.Name(), i}}, signature.Params().At(i))
		}
	}
	g.body(d, signature, d.Body)
}

// asValue notes that a function may be called through a function value.
func (g *Graph) asValue(signature *types.Signature, returned result) {
	for parameter := range signature.Params().Variables() {
		if hasReferences(parameter.Type()) {
			g.flow([]node{g.loaded(arguments, parameter.Type())}, parameter)
		}
	}
	for v := range signature.Results().Variables() {
		if hasReferences(v.Type()) {
			g.flow([]node{returned}, g.stored(results, v.Type()))
		}
	}
}

func (g *Graph) body(function ast.Node, signature *types.Signature, body *ast.BlockStmt) {
	outer := g.in
	g.in = function
	for v := range signature.Results().Variables() {
		g.flow([]node{v}, result{function})
	}
	ast.Inspect(body, g.visit)
	g.in = outer
}

func (g *Graph) assign(target ast.Expr, from []node) {
	through, indirect := g.locate(target)
	if indirect || len(through) == 1 && source.IsGlobal(through[0].(*types.Var)) {
		g.write(through, target)
	}
	if index, ok := ast.Unparen(target).(*ast.IndexExpr); ok {
		g.flow(g.sources(index.Index), g.stored(cells, g.info.TypeOf(index.Index)))
	}
	g.store(target, from)
}

func (g *Graph) store(target ast.Expr, from []node) {
	if hasReferences(g.info.TypeOf(target)) {
		g.flow(from, g.holder(target))
	}
}

func (g *Graph) rangeOver(n *ast.RangeStmt) {
	from := cells
	if is[*types.Signature](g.info.TypeOf(n.X)) {
		from = arguments
	}
	for _, target := range []ast.Expr{n.Key, n.Value} {
		if target != nil && g.info.TypeOf(target) != nil {
			g.assign(target, append(g.sources(n.X), g.loaded(from, g.info.TypeOf(target))))
		}
	}
}

func (g *Graph) typeSwitch(n *ast.TypeSwitchStmt) {
	assignment, ok := n.Assign.(*ast.AssignStmt)
	if !ok {
		return
	}
	subject := assignment.Rhs[0].(*ast.TypeAssertExpr).X
	for _, clause := range n.Body.List {
		if v := g.info.Implicits[clause]; hasReferences(v.Type()) {
			g.flow(g.sources(subject), v)
		}
	}
}

func (g *Graph) literal(n *ast.CompositeLit) {
	t := g.info.TypeOf(n)
	if is[*types.Pointer](t) {
		t = element(t)
	}
	fields, isStruct := core(t).(*types.Struct)
	for i, value := range n.Elts {
		pair, keyed := value.(*ast.KeyValueExpr)
		if keyed {
			value = pair.Value
		}
		switch {
		case isStruct && keyed:
			g.flow(g.sources(value), g.holder(pair.Key))
		case isStruct:
			g.flow(g.sources(value), fields.Field(i).Origin())
		default:
			g.flow(g.sources(value), g.stored(cells, element(t)))
		}
	}
}
