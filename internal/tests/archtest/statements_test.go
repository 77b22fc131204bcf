package archtest

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"io/fs"
	"slices"
	"testing"
)

// hiddenStatement returns what the statement in an if or switch header does that a reader would not look for there, or
// nil. Declaring variables is expected, and so is assigning an error and the local variables that come with it.
func hiddenStatement(header ast.Stmt) ast.Expr {
	switch s := header.(type) {
	case *ast.ExprStmt:
		return s.X
	case *ast.IncDecStmt:
		return s.X
	case *ast.SendStmt:
		return s.Chan
	case *ast.AssignStmt:
		onlyVariables := !slices.ContainsFunc(s.Lhs, func(e ast.Expr) bool {
			_, isVariable := e.(*ast.Ident)
			return !isVariable
		})
		assignsError := s.Tok == token.ASSIGN && onlyVariables && types.ExprString(s.Lhs[len(s.Lhs)-1]) == "err"
		if s.Tok != token.DEFINE && !assignsError {
			return s.Lhs[0]
		}
	}
	return nil
}

func hiddenStatements(t *testing.T, tree fs.FS) (faults []string) {
	for _, file := range sourcesAndTests(t, tree) {
		for node := range ast.Preorder(file.File) {
			var hidden ast.Expr
			switch node := node.(type) {
			case *ast.IfStmt:
				hidden = hiddenStatement(node.Init)
			case *ast.SwitchStmt:
				hidden = hiddenStatement(node.Init)
			}
			if hidden != nil {
				faults = append(faults, fmt.Sprintf("%s hides %s in a header: give it a line of its own", file.name, types.ExprString(hidden)))
			}
		}
	}
	return faults
}

func TestNoHeaderHidesAStatement(t *testing.T) { expect(t, hiddenStatements(t, repository), "") }

func TestHiddenStatementsAreFound(t *testing.T) {
	for code, want := range map[string]string{
		"if v, ok := m[k]; ok {}":        "",
		"if n, err = f(); err != nil {}": "",
		"if s.at = now; s.late {}":       "hides s.at",
		"if s.n++; s.n > 1 {}":           "hides s.n",
		"if s.err = f(); true {}":        "hides s.err",
		"switch s.run(); {}":             "hides s.run()",
		"if a {} else if n = 1; b {}":    "hides n",
	} {
		expect(t, hiddenStatements(t, fixture("a.go", "package a; func f() { "+code+" }")), want)
	}
}
