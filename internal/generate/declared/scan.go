package declared

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"

	"github.com/tactus-netcode/tactus/internal/generate/source"
)

// A scanner knows a program's calls of tactus.New..., and the values of its package variables.
type scanner struct {
	program *source.Program
	calls   []*ast.CallExpr
	// certain holds the calls that run exactly once, before main.
	certain map[*ast.CallExpr]bool
	// values holds what a variable is given before main, and assignments counts all that could give it a value.
	values      map[*types.Var]ast.Expr
	assignments map[*types.Var]int
}

func scan(program *source.Program) *scanner {
	s := &scanner{
		program:     program,
		certain:     map[*ast.CallExpr]bool{},
		values:      map[*types.Var]ast.Expr{},
		assignments: map[*types.Var]int{},
	}
	for _, pkg := range program.Packages {
		if pkg.Library || pkg.Outside {
			continue
		}
		for _, file := range pkg.Files {
			ast.Inspect(file, s.visit)
			for _, declaration := range file.Decls {
				s.readDeclaration(declaration)
			}
		}
	}
	return s
}

func (s *scanner) visit(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.CallExpr:
		if strings.HasPrefix(s.callee(n), "New") {
			s.calls = append(s.calls, n)
		}
	case *ast.AssignStmt:
		for _, target := range n.Lhs {
			s.assignments[s.variable(target)]++
		}
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			s.assignments[s.variable(n.X)]++
		}
	}
	return true
}

func (s *scanner) readDeclaration(declaration ast.Decl) {
	switch d := declaration.(type) {
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			if values, ok := spec.(*ast.ValueSpec); ok && len(values.Values) == len(values.Names) {
				for i, name := range values.Names {
					s.assignments[s.variable(name)]++
					s.bind(name, values.Values[i])
				}
			}
		}
	case *ast.FuncDecl:
		if d.Name.Name == "init" && d.Recv == nil {
			s.readInit(d.Body.List)
		}
	}
}

// readInit reads the statements of an init function, up to the first that might return.
func (s *scanner) readInit(statements []ast.Stmt) {
	for _, statement := range statements {
		switch n := statement.(type) {
		case *ast.ExprStmt:
			s.markCertain(n.X)
		case *ast.AssignStmt:
			if n.Tok == token.ASSIGN && len(n.Lhs) == len(n.Rhs) {
				for i, target := range n.Lhs {
					s.bind(target, n.Rhs[i])
				}
			}
		default:
			for inner := range ast.Preorder(statement) {
				if _, returns := inner.(*ast.ReturnStmt); returns {
					return
				}
			}
		}
	}
}

func (s *scanner) bind(target, value ast.Expr) {
	if v := s.variable(target); v != nil {
		s.values[v] = value
	}
	s.markCertain(value)
}

func (s *scanner) markCertain(e ast.Expr) {
	ast.Inspect(e, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.CallExpr:
			s.certain[n] = true
		case *ast.FuncLit, *ast.BinaryExpr:
			return false
		}
		return true
	})
}

// variable returns the package variable that an expression names, or nil.
func (s *scanner) variable(e ast.Expr) *types.Var {
	if v, ok := s.program.Info.ObjectOf(source.NameIn(e)).(*types.Var); ok && source.IsGlobal(v) {
		return v
	}
	return nil
}

// resolve follows package variables that are set once to their value.
func (s *scanner) resolve(e ast.Expr) ast.Expr {
	for range len(s.values) {
		v := s.variable(e)
		if s.values[v] == nil || s.assignments[v] != 1 {
			break
		}
		e = s.values[v]
	}
	return ast.Unparen(e)
}

// origin returns the call that made a game or a declaration, or nil.
func (s *scanner) origin(e ast.Expr) *ast.CallExpr {
	call, ok := s.resolve(e).(*ast.CallExpr)
	if !ok {
		return nil
	}
	// These methods return their receiver.
	if method, ok := call.Fun.(*ast.SelectorExpr); ok && (s.callee(call) == "Persist" || s.callee(call) == "Was") {
		return s.origin(method.X)
	}
	return call
}

func (s *scanner) constant(e ast.Expr) constant.Value {
	return s.program.Info.Types[s.resolve(e)].Value
}

// callee returns the name of the function of package tactus that is called, or "".
func (s *scanner) callee(call *ast.CallExpr) string {
	f, ok := s.program.Info.Uses[calleeName(call)].(*types.Func)
	if !ok || f.Pkg() == nil || f.Pkg().Path() != source.Tactus {
		return ""
	}
	return f.Name()
}

func calleeName(call *ast.CallExpr) *ast.Ident {
	switch f := ast.Unparen(call.Fun).(type) {
	case *ast.IndexExpr:
		return source.NameIn(f.X)
	case *ast.IndexListExpr:
		return source.NameIn(f.X)
	}
	return source.NameIn(call.Fun)
}
