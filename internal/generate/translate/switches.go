package translate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// anyTruth is the subject of a switch whose cases are conditions.
const anyTruth = "true as boolean"

func (f *function) switchStatement(s *ast.SwitchStmt, label string) []string {
	opening := f.statement(s.Init, "")
	subject := anyTruth
	test := func(e ast.Expr) code { return f.fullValue(e, f.typeOf(e)) }
	switch {
	case s.Tag == nil && isIfChain(s):
		return scoped(opening, f.ifChain(s)...)
	case s.Tag == nil:
	case f.hasBasicCases(s):
		t := f.typeOf(s.Tag)
		tag := f.widened(f.fullValue(s.Tag, t), t)
		if f.info.Types[s.Tag].Value != nil {
			tag = tag.as(f.tsType(t))
		}
		subject = tag.text
	default:
		t := f.typeOf(s.Tag)
		tag := f.keepIn(&opening)(f.fullValue(s.Tag, t))
		opening = append(opening, "void "+tag.text+";")
		test = func(e ast.Expr) code {
			if f.info.Types[e].IsNil() {
				return f.comparedWithNil(tag, "===", t)
			}
			common := t
			if isInterface(f.typeOf(e)) {
				common = f.typeOf(e)
			}
			return f.equal(f.converted(tag, t, common), f.fullValue(e, common), common)
		}
	}
	return scoped(opening, f.cases(label, subject, s.Body, test, func(*ast.CaseClause) []string { return nil }))
}

// isIfChain reports whether a switch with no tag can be written with if and else.
func isIfChain(s *ast.SwitchStmt) bool {
	for node := range ast.Preorder(s.Body) {
		if jump, ok := node.(*ast.BranchStmt); ok && jump.Tok != token.CONTINUE {
			return false
		}
	}
	last := len(s.Body.List) - 1
	return last >= 0 && !slices.ContainsFunc(s.Body.List[:last], func(clause ast.Stmt) bool { return clause.(*ast.CaseClause).List == nil })
}

func (f *function) ifChain(s *ast.SwitchStmt) []string {
	var branches []string
	for _, each := range s.Body.List {
		clause := each.(*ast.CaseClause)
		var condition code
		for i, e := range clause.List {
			test := f.fullValue(e, f.typeOf(e))
			if i > 0 {
				test = infix(condition, "||", test)
			}
			condition = test
		}
		branch := braces(f.statements(clause.Body)...)
		if clause.List != nil {
			branch = "if (" + condition.text + ") " + branch
		}
		branches = append(branches, branch)
	}
	return []string{strings.Join(branches, " else ")}
}

// hasBasicCases reports whether JavaScript's own switch compares as Go's does.
func (f *function) hasBasicCases(s *ast.SwitchStmt) bool {
	isOther := func(e ast.Expr) bool { return !is[*types.Basic](f.typeOf(e)) }
	return !isOther(s.Tag) && !slices.ContainsFunc(s.Body.List, func(clause ast.Stmt) bool {
		return slices.ContainsFunc(clause.(*ast.CaseClause).List, isOther)
	})
}

func (f *function) typeSwitch(s *ast.TypeSwitchStmt, label string) []string {
	opening := f.statement(s.Init, "")
	var assertion ast.Expr
	switch guard := s.Assign.(type) {
	case *ast.AssignStmt:
		assertion = guard.Rhs[0]
	case *ast.ExprStmt:
		assertion = guard.X
	}
	operand := ast.Unparen(assertion).(*ast.TypeAssertExpr).X
	boxed := named(f.temporary())
	opening = append(opening, "const "+boxed.text+": Boxed = "+f.boxedOperand(operand).text+";")
	f.checkOrder(operand)
	test := func(e ast.Expr) code {
		if f.info.Types[e].IsNil() {
			return infix(boxed, "===", named("nil"))
		}
		return call(f.typeTest(f.typeOf(e)), boxed)
	}
	return scoped(opening, f.cases(label, anyTruth, s.Body, test, func(clause *ast.CaseClause) []string {
		v, ok := f.info.Implicits[clause].(*types.Var)
		if !ok || !f.usage(v).mentioned {
			return nil
		}
		t := f.variableType(v)
		return f.define(v, f.copied(f.unboxed(boxed, t), t), true)
	}))
}

// cases writes a switch. Like Go's, it tries the cases in order and the default last, wherever that stands.
func (f *function) cases(label, subject string, body *ast.BlockStmt, test func(ast.Expr) code, open func(*ast.CaseClause) []string) string {
	lines := f.within(&target{label: label}, func() []string {
		var lines []string
		for _, each := range body.List {
			clause := each.(*ast.CaseClause)
			for _, e := range clause.List {
				lines = append(lines, "case "+test(e).text+":")
			}
			if clause.List == nil {
				lines = append(lines, "default:")
			}
			statements := append(open(clause), f.statements(clause.Body)...)
			if needsBreak(clause.Body) {
				statements = append(statements, "break;")
			}
			lines[len(lines)-1] += " " + braces(statements...)
		}
		return lines
	})
	return labelled(label, "switch ("+subject+") "+braces(lines...))
}

func needsBreak(body []ast.Stmt) bool {
	for _, statement := range slices.Backward(body) {
		for {
			inner, ok := statement.(*ast.LabeledStmt)
			if !ok {
				break
			}
			statement = inner.Stmt
		}
		switch statement.(type) {
		case *ast.EmptyStmt:
		case *ast.BranchStmt, *ast.ReturnStmt:
			return false
		default:
			return true
		}
	}
	return true
}
