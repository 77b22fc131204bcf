package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

func (f *function) forStatement(s *ast.ForStmt, label string) []string {
	opening := f.statement(s.Init, "")
	var declarators, advance []string
	if init, ok := s.Init.(*ast.AssignStmt); ok && init.Tok == token.DEFINE {
		// Declared in the loop's header, the variables are new in each iteration, as in Go.
		declarators = asDeclarators(opening)
		opening = nil
		advance = f.renewed(init.Lhs)
	}
	condition := ""
	if s.Cond != nil {
		condition = " " + f.fullValue(s.Cond, f.typeOf(s.Cond)).text
	}
	advance = append(advance, f.statement(s.Post, "")...)
	body := f.within(&target{label: label, isLoop: true}, func() []string { return f.statements(s.Body.List) })
	start := ""
	if len(declarators) > 0 {
		start = "let " + strings.Join(declarators, ", ")
	}
	return scoped(opening, labelled(label, fmt.Sprintf("for (%s;%s;%s) %s", start, condition, asExpression(advance), braces(body...))))
}

// asDeclarators turns the statements of a short variable declaration into the parts of one let.
func asDeclarators(lines []string) []string {
	var all []string
	for i, line := range lines {
		line = strings.TrimSuffix(line, ";")
		keyword, rest, _ := strings.Cut(line, " ")
		if keyword != "const" && keyword != "let" {
			rest = fmt.Sprintf("_$%d = %s", i, line)
		}
		all = append(all, rest)
	}
	return all
}

// asExpression turns simple statements into the last part of a loop's header.
func asExpression(lines []string) string {
	var all []string
	for _, line := range lines {
		if strings.HasPrefix(line, "const ") || strings.HasPrefix(line, "throw ") {
			return " (() => " + braces(lines...) + ")()"
		}
		all = append(all, " "+strings.TrimSuffix(line, ";"))
	}
	return strings.Join(all, ",")
}

// renewed copies the loop variables that are objects, if a pointer or a closure may keep the last iteration's.
func (f *function) renewed(targets []ast.Expr) []string {
	var lines []string
	for _, target := range targets {
		v := f.newVariable(target)
		if v == nil || !f.usage(v).escapes() {
			continue
		}
		f.needOwnLoopVariable(v)
		name := f.usage(v).name
		if f.isBoxed(v) {
			lines = append(lines, fmt.Sprintf("%s = { value: %s };", name, f.variable(v)))
		} else if t := f.variableType(v); isAggregate(t) {
			lines = append(lines, fmt.Sprintf("%s = %s;", name, f.copied(named(name), t)))
		}
	}
	return lines
}

func (f *function) needOwnLoopVariable(v *types.Var) {
	if v != nil && f.usage(v).escapes() && f.program.SharesLoopVariables(v.Pos()) {
		f.refuse("before Go 1.22 all iterations share the variable "+v.Name(), "raise the go line of its go.mod")
	}
}

func (f *function) rangeStatement(s *ast.RangeStmt, label string) []string {
	f.needOwnLoopVariable(f.newVariable(s.Key))
	f.needOwnLoopVariable(f.newVariable(s.Value))
	t := f.typeOf(s.X)
	f.admitType(t)
	switch {
	case f.rangesOverMembers(s):
		return f.rangeOverMembers(s, label)
	case is[*types.Map](t):
		f.refuse("ranging over a map cannot be translated, since Go's order is random", waysOut["maps"])
	case has(t, types.IsString):
		return f.rangeOverString(s, label)
	case is[*types.Signature](t):
		return f.rangeOverFunction(s, label)
	}
	return f.countedLoop(s, label)
}

// countedLoop translates a range over an integer, an array or a slice.
func (f *function) countedLoop(s *ast.RangeStmt, label string) []string {
	t := f.typeOf(s.X)
	var subject code
	if isBlank(s.Value) {
		subject = f.rangeLimit(s.X)
	} else {
		subject = f.value(s.X, t)
	}
	f.checkOrder(s.X)

	key := f.newVariable(s.Key)
	counts := key != nil && !f.usage(key).assigned && !f.usage(key).addressed
	targets := []ast.Expr{s.Key, s.Value}
	var counter code
	if counts {
		counter = named(f.nameVariable(key))
		targets[0] = nil
	} else {
		counter = named(f.temporary())
	}
	start := counter.text + " = 0"
	counterType := types.Type(types.Typ[types.Int])
	if has(t, types.IsInteger) {
		counterType = t
		start = counter.text + " = " + f.zero(t).text
	}
	if f.info.Types[s.X].Value == nil {
		held := f.temporary()
		start += ", " + held + " = " + subject.text
		subject = named(held)
	}
	limit := subject
	if !isBlank(s.Value) {
		limit = subject.member("length")
	}
	body := f.within(&target{label: label, isLoop: true}, func() []string {
		if isBlank(s.Value) {
			return f.iteration(s, targets, counter, counterType, code{})
		}
		item := subject.index(counter)
		if is[*types.Slice](t) {
			item = call("at", subject, counter)
		}
		return f.iteration(s, targets, counter, counterType, item)
	})
	return []string{labelled(label, fmt.Sprintf("for (let %s; %s; %s++) %s", start, infix(counter, "<", limit), counter, braces(body...)))}
}

// rangeLimit returns how often a range goes round.
func (f *function) rangeLimit(e ast.Expr) code {
	if has(f.typeOf(e), types.IsInteger) {
		return f.expression(e)
	}
	if array, ok := pointee(f.typeOf(e)).Underlying().(*types.Array); ok && !f.hasCall(e) && f.rootVariable(e) == nil {
		// Go does not evaluate it, so a nil pointer or a bad index does no harm.
		return atom("(void (() => %s), %d)", f.expression(e).within(primary), array.Len())
	}
	return f.size("len", e)
}

// iteration translates the body of a counted loop, with the lines that give the targets their values.
func (f *function) iteration(s *ast.RangeStmt, targets []ast.Expr, counter code, counterType types.Type, item code) []string {
	var lines []string
	places := f.places(targets, &lines)
	var itemType types.Type
	if !isBlank(s.Value) {
		itemType = element(pointee(f.typeOf(s.X)))
	}
	// The item is copied only if someone could tell, which is known once the body has been read.
	v := f.newVariable(s.Value)
	borrows := v != nil && isAggregate(itemType) && !f.usage(v).assigned && !f.usage(v).escapes() && f.usage(v).read
	switch {
	case borrows:
		f.usage(v).borrowed = true
		f.nameVariable(v)
		targets[1] = nil
	case v != nil:
		item = f.copied(item, itemType)
	case itemType != nil:
		item = f.keepIn(&lines)(f.copied(item, itemType))
	}
	lines = append(lines, f.store(targets, places, func(i int, to types.Type) code {
		if i == 0 {
			return f.converted(counter, counterType, to)
		}
		return f.converted(item, itemType, to)
	})...)
	body, effects := f.effectsOf(func() []string { return f.statements(s.Body.List) })
	if borrows {
		if f.mayChange(effects, itemType) {
			item = f.copied(item, itemType)
		}
		lines = append(lines, fmt.Sprintf("const %s: %s = %s;", f.usage(v).name, f.tsType(itemType), item))
	}
	return append(lines, body...)
}

// onlyYields reports whether an iterator is known to run nothing but the body of its own loop. Any other counts as
// running that of every loop with the same types.
func (f *function) onlyYields(iterator ast.Expr) bool {
	n, ok := ast.Unparen(iterator).(*ast.CallExpr)
	if !ok {
		return false
	}
	called, _ := f.staticFunction(n.Fun)
	return called != nil && called.Pkg().Path() == "slices"
}

func (f *function) rangeOverFunction(s *ast.RangeStmt, label string) []string {
	iterator := f.fullValue(s.X, f.typeOf(s.X))
	yield := f.typeOf(s.X).Underlying().(*types.Signature).Params().At(0).Type().Underlying().(*types.Signature)
	if !f.onlyYields(s.X) {
		f.effects.calls = append(f.effects.calls, f.dynamicEffects(f.typeOf(s.X)))
	}

	c := &callback{exit: f.temporary()}
	var parameters []string
	var values []code
	targets := []ast.Expr{s.Key, s.Value}[:yield.Params().Len()]
	for i, t := range variableTypes(yield.Params()) {
		name := f.temporary()
		if isBlank(targets[i]) {
			name = "_" + name
		}
		parameters = append(parameters, name+": "+f.tsType(t))
		values = append(values, named(name))
	}
	iteration := func() []string {
		lines := []string{fmt.Sprintf(`if (%s) throw new Error("an iterator went on after its loop had ended");`, c.exit)}
		places := f.places(targets, &lines)
		lines = append(lines, f.store(targets, places, func(i int, to types.Type) code {
			from := yield.Params().At(i).Type()
			return f.converted(f.copied(values[i], from), from, to)
		})...)
		return append(append(lines, f.statements(s.Body.List)...), "return true;")
	}
	body, effects := f.effectsOf(func() []string { return f.within(&target{label: label, isLoop: true, callback: c}, iteration) })
	f.usedAsValue(yield, effects)
	lines := []string{"let " + c.exit + ": number = 0;"}
	if c.result != "" {
		lines = append(lines, fmt.Sprintf("let %s!: %s;", c.result, f.resultType(f.substitution.tuple(f.signature.Results()))))
	}
	lines = append(lines, fmt.Sprintf("%s((%s): boolean => %s);", iterator.within(primary), strings.Join(parameters, ", "), braces(body...)))
	for i, then := range c.exits {
		if then != nil {
			lines = append(lines, fmt.Sprintf("if (%s === %d) %s", c.exit, i+1, braces(then()...)))
		}
	}
	return append(lines, c.exit+" = -1;")
}
