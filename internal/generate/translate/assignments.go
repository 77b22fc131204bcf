package translate

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

func (f *function) assignment(s *ast.AssignStmt) []string {
	if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		return f.assign(s.Lhs, s.Rhs)
	}
	// The tokens of the assignment operators are in the same order as those of the operators.
	operator := s.Tok - token.ADD_ASSIGN + token.ADD
	lines := f.update(s.Lhs[0], func(old code, t types.Type) code { return f.operate(old, operator, s.Rhs[0], t) })
	f.checkOrder(s.Lhs[0], s.Rhs[0])
	return lines
}

func (f *function) increment(s *ast.IncDecStmt) []string {
	operator := token.ADD
	if s.Tok == token.DEC {
		operator = token.SUB
	}
	lines := f.update(s.X, func(old code, t types.Type) code {
		return arithmetic(old, operator, f.literal(constant.MakeInt64(1), t), t)
	})
	f.checkOrder(s.X)
	return lines
}

// update assigns a place a value that is computed from its old one.
func (f *function) update(target ast.Expr, compute func(old code, t types.Type) code) []string {
	var lines []string
	keep := asItIs
	if f.hasCall(target) {
		keep = f.keepIn(&lines)
	}
	p := f.place(target, keep)
	old := p.get()
	value := compute(old, f.typeOf(target))
	// A float64 needs no wrapping or rounding, so its statement can be written as in Go.
	if rest, ok := strings.CutPrefix(value.text, old.text+" "); ok && p.direct && kindOf(f.typeOf(target)) == types.Float64 {
		return append(lines, statementOf(loose("%s %c=%s", old, rest[0], rest[1:])))
	}
	return append(lines, statementOf(p.set(value)))
}

func isBlank(e ast.Expr) bool {
	name, ok := ast.Unparen(e).(*ast.Ident)
	return e == nil || ok && name.Name == "_"
}

// newVariable returns the variable that a target declares, or nil.
func (f *function) newVariable(target ast.Expr) *types.Var {
	name, _ := target.(*ast.Ident)
	if v, ok := f.info.Defs[name].(*types.Var); ok && !isBlank(name) {
		return v
	}
	return nil
}

// assign translates an assignment or a declaration with values.
func (f *function) assign(targets, values []ast.Expr) []string {
	var lines []string
	switch {
	case len(targets) > len(values):
		lines = f.assignTuple(targets, values[0])
	case len(targets) == 1 || !slices.ContainsFunc(targets, func(e ast.Expr) bool { return !isBlank(e) && f.newVariable(e) == nil }):
		for i, target := range targets {
			lines = append(lines, f.assignOne(target, values[i])...)
		}
	default:
		lines = f.assignTogether(targets, values)
	}
	f.checkAssignmentOrder(targets, values)
	return lines
}

func (f *function) assignOne(target, value ast.Expr) []string {
	if isBlank(target) {
		return []string{f.discarded(value)}
	}
	if v := f.newVariable(target); v != nil {
		return f.define(v, f.value(value, f.variableType(v)), f.info.Types[value].Value != nil)
	}
	p := f.place(target, asItIs)
	if p.keeps {
		return []string{statementOf(p.set(f.value(value, f.typeOf(target))))}
	}
	return []string{statementOf(p.set(f.borrowed(value, f.typeOf(target))))}
}

// assignTogether evaluates the operands of all targets and then all values, before it assigns any.
func (f *function) assignTogether(targets, values []ast.Expr) []string {
	var lines []string
	places := f.places(targets, &lines)
	held := make([]code, len(values))
	for i, e := range values {
		if isBlank(targets[i]) {
			lines = append(lines, f.discarded(e))
			continue
		}
		t := f.typeOf(targets[i])
		held[i] = f.value(e, t)
		if f.info.Types[e].Value == nil {
			name := f.temporary()
			lines = append(lines, fmt.Sprintf("const %s: %s = %s;", name, f.tsType(t), held[i]))
			held[i] = named(name)
		}
	}
	return append(lines, f.store(targets, places, func(i int, _ types.Type) code { return held[i] })...)
}

func (f *function) assignTuple(targets []ast.Expr, value ast.Expr) []string {
	var lines []string
	places := f.places(targets, &lines)
	all := f.tuple(value)
	if !slices.ContainsFunc(targets, func(e ast.Expr) bool { return !isBlank(e) }) {
		return []string{statementOf(all.value)}
	}
	held := f.keepIn(&lines)(all.value)
	return append(lines, f.store(targets, places, func(i int, to types.Type) code { return f.part(all, held, i, to) })...)
}

// places evaluates the operands of the targets that are neither blank nor new.
func (f *function) places(targets []ast.Expr, lines *[]string) []place {
	all := make([]place, len(targets))
	for i, target := range targets {
		if isBlank(target) || f.newVariable(target) != nil {
			continue
		}
		keep := f.keepIn(lines)
		if f.isFixedField(target) {
			keep = asItIs
		}
		all[i] = f.place(target, keep)
	}
	return all
}

// isFixedField reports whether a target is a field that no assignment can make another, as p.X is if p never changes.
func (f *function) isFixedField(target ast.Expr) bool {
	selector, ok := ast.Unparen(target).(*ast.SelectorExpr)
	if !ok || len(f.fieldPath(selector)) != 1 {
		return false
	}
	if name, ok := selector.X.(*ast.Ident); ok {
		v := f.rootVariable(name)
		return v != nil && (isAggregate(f.typeOf(name)) || !f.usage(v).assigned && !f.usage(v).addressed)
	}
	return isAggregate(f.typeOf(selector.X)) && f.isFixedField(selector.X)
}

// store assigns or declares each target, from left to right.
func (f *function) store(targets []ast.Expr, places []place, value func(i int, to types.Type) code) []string {
	var lines []string
	for i, target := range targets {
		if v := f.newVariable(target); v != nil {
			lines = append(lines, f.define(v, value(i, f.variableType(v)), true)...)
		} else if !isBlank(target) {
			lines = append(lines, statementOf(places[i].set(value(i, f.typeOf(target)))))
		}
	}
	return lines
}
