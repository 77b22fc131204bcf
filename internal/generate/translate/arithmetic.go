package translate

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// wrapped brings the exact result of an operation into a type's range, or rounds it to a float32.
func wrapped(value code, t types.Type) code {
	switch kindOf(t) {
	case types.Float32:
		return call("Math.fround", value)
	case types.Int:
		return call("int", value)
	case types.Uint, types.Uintptr:
		return call("uint", value)
	case types.Int64:
		return call("int64", value)
	case types.Uint64:
		return call("uint64", value)
	case types.Int32:
		return infix(value, "|", named("0"))
	case types.Uint32:
		return infix(value, ">>>", named("0"))
	case types.Int8, types.Int16:
		spare := atom("%d", 32-width(t))
		return infix(infix(value, "<<", spare), ">>", spare)
	case types.Uint8, types.Uint16:
		return infix(value, "&", atom("%#x", 1<<width(t)-1))
	}
	return value
}

// arithmetic applies any binary operator but a shift, a comparison or a logical one.
func arithmetic(a code, operator token.Token, b code, t types.Type) code {
	small := has(t, types.IsInteger) && !isBig(t)
	switch {
	case operator == token.AND || operator == token.OR || operator == token.XOR || operator == token.AND_NOT:
		return bitwise(a, operator, b, t)
	case operator == token.REM && small:
		return call("modulo", a, b)
	case operator == token.REM:
		return infix(a, "%", b)
	case operator == token.QUO && small && (isWord(t) || has(t, types.IsUnsigned)):
		return call("quotient", a, b)
	case operator == token.QUO && small:
		return wrapped(call("quotient", a, b), t)
	case operator == token.MUL && small && width(t) == 32:
		return wrapped(call("Math.imul", a, b), t)
	}
	return wrapped(infix(a, operator.String(), b), t)
}

func bitwise(a code, operator token.Token, b code, t types.Type) code {
	if operator == token.AND_NOT && isWord(t) {
		return wrapped(call("bitAnd", a, infix(prefix("-", b), "-", named("1"))), t)
	}
	if operator == token.AND_NOT {
		operator = token.AND
		b = prefix("~", b)
	}
	switch {
	case isWord(t):
		helper := map[token.Token]string{token.AND: "bitAnd", token.OR: "bitOr", token.XOR: "bitXor"}[operator]
		return wrapped(call(helper, a, b), t)
	case kindOf(t) == types.Uint32:
		return wrapped(infix(a, operator.String(), b), t)
	}
	return infix(a, operator.String(), b)
}

// shifted applies a shift. JavaScript takes a count modulo 32, so only a small constant one is used as it is.
func (f *function) shifted(value code, operator token.Token, count ast.Expr, t types.Type) code {
	known := int64(-1)
	var places code
	if c := f.info.Types[count].Value; c != nil {
		known = 64
		if constant.Compare(constant.ToInt(c), token.LSS, constant.MakeInt64(known)) {
			known, _ = constant.Int64Val(constant.ToInt(c))
		}
		places = atom("%d", known)
	} else {
		places = f.shiftCount(count)
	}
	direct := known >= 0 && known < 32 && !isWord(t)
	switch {
	case isBig(t) && known >= 0:
		value = infix(value, operator.String(), atom("%dn", known))
	case isBig(t):
		value = infix(value, operator.String(), call("BigInt", call("places", places)))
	case direct && operator == token.SHR && kindOf(t) == types.Uint32:
		value = infix(value, ">>>", places)
	case direct:
		value = infix(value, operator.String(), places)
	case operator == token.SHL:
		value = call("shiftLeft", value, places)
	default:
		value = call("shiftRight", value, places)
	}
	if operator == token.SHL {
		return wrapped(value, t)
	}
	return value
}

// shiftCount translates a count that is not constant. In x << (n - 64) a uint may wrap round, to a count beyond all.
func (f *function) shiftCount(e ast.Expr) code {
	if n, ok := ast.Unparen(e).(*ast.BinaryExpr); ok && n.Op == token.SUB && kindOf(f.typeOf(n)) == types.Uint {
		return call("placesBetween", f.expression(n.X), f.expression(n.Y))
	}
	return f.number(e)
}

// number returns an index, a length or a count as a number. One that is too large for that is out of range anyway.
func (f *function) number(e ast.Expr) code {
	if c := f.info.Types[e].Value; c != nil && (isBig(f.typeOf(e)) || !has(f.typeOf(e), types.IsInteger)) {
		return named(constant.ToInt(c).ExactString())
	}
	if isBig(f.typeOf(e)) {
		return call("Number", f.expression(e))
	}
	return f.expression(e)
}

func (f *function) unary(e *ast.UnaryExpr) code {
	t := f.typeOf(e)
	switch e.Op {
	case token.AND:
		return f.address(e.X)
	case token.ARROW:
		f.refuseChannel()
	case token.NOT:
		return prefix("!", f.expression(e.X))
	case token.SUB:
		if has(t, types.IsFloat) {
			return prefix("-", f.expression(e.X))
		}
		return wrapped(prefix("-", f.expression(e.X)), t)
	case token.XOR:
		if isWord(t) {
			return wrapped(infix(prefix("-", f.expression(e.X)), "-", named("1")), t)
		}
		return wrapped(prefix("~", f.expression(e.X)), t)
	}
	return f.expression(e.X)
}

func (f *function) binary(e *ast.BinaryExpr) code {
	switch e.Op {
	case token.LAND, token.LOR:
		return infix(f.expression(e.X), e.Op.String(), f.expression(e.Y))
	case token.EQL:
		return f.equality(e.X, "===", e.Y)
	case token.NEQ:
		return f.equality(e.X, "!==", e.Y)
	case token.LSS, token.LEQ, token.GTR, token.GEQ:
		if has(f.typeOf(e.X), types.IsString) {
			return infix(call("compareStrings", f.expression(e.X), f.expression(e.Y)), e.Op.String(), named("0"))
		}
		return infix(f.expression(e.X), e.Op.String(), f.expression(e.Y))
	case token.AND:
		if x := f.convertedToWord(e.X); x != nil {
			return f.masked(x, e.Y)
		}
	}
	return f.operate(f.expression(e.X), e.Op, e.Y, f.typeOf(e))
}

// convertedToWord returns the integer x of int(x) or uint(x), or nil.
func (f *function) convertedToWord(e ast.Expr) ast.Expr {
	conversion, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok || !f.info.Types[conversion.Fun].IsType() || !isWord(f.typeOf(e)) || !has(f.typeOf(conversion.Args[0]), types.IsInteger) {
		return nil
	}
	return conversion.Args[0]
}

// masked translates uint(x) & mask, in which the conversion alone could throw though the result is small.
func (f *function) masked(x, mask ast.Expr) code {
	if !isBig(f.typeOf(x)) {
		return wrapped(call("bitAnd", f.expression(x), f.expression(mask)), f.typeOf(mask))
	}
	wide := infix(call("int64", f.expression(x)), "&", call("BigInt", f.expression(mask)))
	return wrapped(call("Number", wide), f.typeOf(mask))
}

// operate applies an arithmetic operator or a shift.
func (f *function) operate(left code, operator token.Token, right ast.Expr, t types.Type) code {
	f.admitType(t)
	if operator == token.SHL || operator == token.SHR {
		return f.shifted(left, operator, right, t)
	}
	if operator == token.AND && kindOf(t) == types.Uint {
		if cleared, ok := f.complemented(right); ok {
			return bitwise(left, token.AND_NOT, cleared, t)
		}
	}
	divisor := f.info.Types[right].Value
	if divisor != nil && has(t, types.IsInteger) && !isBig(t) && constant.Sign(divisor) > 0 {
		// Such a division can neither fail nor overflow. Adding zero turns -0 into 0.
		switch operator {
		case token.QUO:
			return infix(call("Math.trunc", infix(left, "/", f.expression(right))), "+", named("0"))
		case token.REM:
			return infix(infix(left, "%", f.expression(right)), "+", named("0"))
		}
	}
	return arithmetic(left, operator, f.expression(right), t)
}

// complemented translates the x of a uint that is written ^x. That is far beyond 2^53, though flags & ^x is not.
func (f *function) complemented(e ast.Expr) (x code, ok bool) {
	n, isUnary := ast.Unparen(e).(*ast.UnaryExpr)
	if !isUnary || n.Op != token.XOR {
		return code{}, false
	}
	if value := f.info.Types[e].Value; value != nil {
		if isSafeInteger(value) {
			return code{}, false
		}
		return f.literal(constant.UnaryOp(token.XOR, constant.ToInt(value), 64), f.typeOf(e)), true
	}
	return f.expression(n.X), true
}

// numericConversion converts between integers and floats.
func numericConversion(value code, from, to types.Type) code {
	switch {
	case kindOf(from) == kindOf(to):
		return value
	case isBig(from) && kindOf(to) == types.Float32:
		return call("bigToFloat32", value)
	case isBig(from) && has(to, types.IsFloat):
		return call("Number", value)
	case has(to, types.IsFloat):
		return wrapped(value, to)
	case has(from, types.IsFloat):
		return truncated(value, to)
	case isBig(from) && isBig(to):
		return wrapped(value, to)
	case isBig(to) && has(to, types.IsUnsigned) && !has(from, types.IsUnsigned):
		return wrapped(call("BigInt", value), to)
	case isBig(to):
		return call("BigInt", value)
	case isBig(from) && isWord(to):
		if kindOf(from) == types.Uint64 && kindOf(to) == types.Int {
			value = call("int64", value)
		}
		return wrapped(call("Number", value), to)
	case isBig(from):
		return wrapped(call("Number", infix(value, "&", named("0xffffffffn"))), to)
	case width(from) < width(to) && (has(from, types.IsUnsigned) || !has(to, types.IsUnsigned)):
		return value
	}
	return wrapped(value, to)
}

func truncated(value code, to types.Type) code {
	bits := width(to)
	if isWord(to) {
		bits = 53
	} else if !has(to, types.IsUnsigned) {
		bits--
	}
	limit := fmt.Sprintf("2 ** %d", bits)
	least := "-(" + limit + ")"
	if has(to, types.IsUnsigned) {
		least = "0"
	}
	whole := atom("truncate(%s, %s, %s)", value, least, limit)
	if isBig(to) {
		return call("BigInt", whole)
	}
	return whole
}
