package translate

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/tactus-netcode/tactus/internal/generate/source"
)

// A usage says what a function does with one of its variables.
type usage struct {
	// owner is the function that declares it.
	owner ast.Node
	// read is set if the translation uses its value, and mentioned if it names it at all.
	read, mentioned bool
	// assigned is set if it or a part of it is assigned after its declaration.
	assigned bool
	// addressed is set if there may be a pointer to it or into it.
	addressed bool
	// captured is set if a function literal uses it, and assignedByClosure if one assigns it.
	captured, assignedByClosure bool
	// borrowed is set if it may be the very object that it is a copy of.
	borrowed bool
	// given is set if it may refer to memory that its function did not allocate.
	given bool
	// name is its name in TypeScript, once it is declared.
	name string
}

// escapes reports whether a call could read or change the variable.
func (u *usage) escapes() bool { return u.addressed || u.captured }

func (f *function) usage(v *types.Var) *usage {
	if f.variables[v] == nil {
		f.variables[v] = &usage{}
	}
	return f.variables[v]
}

// survey records the usage of the variables in some code, which is part of the function in.
func (f *function) survey(root, in ast.Node) {
	targets := map[ast.Expr]bool{}
	assign := func(target ast.Expr) {
		targets[ast.Unparen(target)] = true
		if name, ok := target.(*ast.Ident); ok && f.info.Defs[name] != nil {
			return
		}
		if v := f.rootVariable(target); v != nil {
			f.usage(v).assigned = true
			f.usage(v).assignedByClosure = f.usage(v).assignedByClosure || !encloses(in, v.Pos())
		}
	}
	var dropped []ast.Expr
	var visit func(node ast.Node) bool
	visit = func(node ast.Node) bool {
		// What is not translated uses no variable.
		if e, ok := node.(ast.Expr); ok && (f.info.Types[e].Value != nil || f.isPanic(e) || slices.Contains(dropped, e)) {
			return false
		}
		switch n := node.(type) {
		case *ast.CompositeLit:
			dropped = append(dropped, f.droppedValues(n)...)
		case *ast.FuncLit:
			if n != in {
				f.survey(n, n)
				return false
			}
		case *ast.IfStmt:
			if taken, known := f.takenBranch(n); known {
				for _, part := range []ast.Stmt{n.Init, taken} {
					if part != nil {
						ast.Inspect(part, visit)
					}
				}
				return false
			}
		case *ast.Ident:
			f.surveyName(n, in, targets[n])
		case *ast.AssignStmt:
			for i, target := range n.Lhs {
				assign(target)
				f.surveyValue(target, valueOf(i, len(n.Lhs), n.Rhs))
			}
		case *ast.ValueSpec:
			for i, name := range n.Names {
				if len(n.Values) > 0 {
					f.surveyValue(name, valueOf(i, len(n.Names), n.Values))
				}
			}
		case *ast.IncDecStmt:
			assign(n.X)
		case *ast.RangeStmt:
			assign(n.Key)
			assign(n.Value)
			f.surveyValue(n.Key, nil)
			f.surveyValue(n.Value, nil)
		case *ast.CaseClause:
			if v, ok := f.info.Implicits[n].(*types.Var); ok {
				f.usage(v).owner = in
				f.usage(v).given = true
			}
		case ast.Expr:
			if v := f.rootVariable(f.addressedBy(n)); v != nil {
				f.usage(v).addressed = true
			}
		}
		return true
	}
	ast.Inspect(root, visit)
}

func (f *function) surveyName(name *ast.Ident, in ast.Node, isTarget bool) {
	if v, ok := f.info.Defs[name].(*types.Var); ok {
		f.usage(v).owner = in
	} else if v := f.rootVariable(name); v != nil {
		u := f.usage(v)
		u.mentioned = true
		u.read = u.read || !isTarget
		u.captured = u.captured || !encloses(in, v.Pos())
	}
}

func encloses(node ast.Node, pos token.Pos) bool { return node.Pos() <= pos && pos < node.End() }

// addressedBy returns the operand whose address an expression takes, or nil.
func (f *function) addressedBy(e ast.Expr) ast.Expr {
	switch n := e.(type) {
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			return n.X
		}
	case *ast.SliceExpr:
		if is[*types.Array](f.typeOf(n.X)) {
			return n.X
		}
	case *ast.SelectorExpr:
		if selection := f.info.Selections[n]; selection != nil && selection.Kind() == types.MethodVal {
			method, path := findMethod(f.typeOf(n.X), selection.Obj())
			if takesPointer(method) && !crossesPointer(f.typeOf(n.X), path) {
				return n.X
			}
		}
	}
	return nil
}

// rootVariable returns the local variable that an expression is, or is a part of, or nil.
func (f *function) rootVariable(e ast.Expr) *types.Var {
	name, _ := f.storage(e).(*ast.Ident)
	if v, ok := f.info.ObjectOf(name).(*types.Var); ok && !v.IsField() && v.Kind() != types.PackageVar {
		return v
	}
	return nil
}

// takenBranch returns the branch, or nil, of an if statement whose condition is constant. Package math is read as for a
// processor for which it has no assembly.
func (f *function) takenBranch(n *ast.IfStmt) (taken ast.Stmt, known bool) {
	value := f.decidedValue(n.Cond)
	if value == nil {
		return nil, false
	}
	c := f.info.Uses[source.NameIn(n.Cond)]
	assembly := c != nil && c.Pkg() != nil && c.Pkg().Path() == "math" && strings.HasPrefix(c.Name(), "haveArch")
	if constant.BoolVal(value) && !assembly {
		return n.Body, true
	}
	return n.Else, true
}

// decidedValue returns the value of a condition that is constant, or that a constant cuts short as in debug && f(). It
// returns nil for any other.
func (f *function) decidedValue(condition ast.Expr) constant.Value {
	if value := f.info.Types[condition].Value; value != nil {
		return value
	}
	n, ok := ast.Unparen(condition).(*ast.BinaryExpr)
	if !ok || n.Op != token.LAND && n.Op != token.LOR {
		return nil
	}
	left := f.decidedValue(n.X)
	if left == nil || constant.BoolVal(left) != (n.Op == token.LOR) {
		return nil
	}
	return left
}
