package randomgo

import "fmt"

// report hands a value to the probe, under a number that is found in the program's text. Pure code only uses it.
func (g *generator) report(value string, t *typ) string {
	if !g.impure {
		return "_ = " + value
	}
	return g.reportAs(fmt.Sprint(g.next()), value, t)
}

func (g *generator) reportAs(site, value string, t *typ) string {
	wide := t.kind == integerKind && t.bits == 64 && !t.word
	switch {
	case t.kind == boolKind:
		return call("o.Bool", site, call("bool", value))
	case t.kind == stringKind:
		return call("o.Text", site, call("string", value))
	case wide && t.signed:
		return call("o.Signed", site, call("int64", value))
	case wide:
		return call("o.Unsigned", site, call("uint64", value))
	case isNumber(t):
		return call("o.Number", site, call("float64", value))
	}
	return call(g.reporter(t), "o", site, value)
}

// reporter returns the function that reports all the parts of a type, and declares it the first time.
func (g *generator) reporter(t *typ) string {
	if g.reporters[t] == "" {
		g.reporters[t] = g.globalName("report")
		g.declare("func %s(o *lib.Probe, site lib.Site, v %s) {\n%s\n}", g.reporters[t], t, g.reportParts(t))
	}
	return g.reporters[t]
}

func (g *generator) reportParts(t *typ) string {
	var all []string
	add := func(value string, t *typ) { all = append(all, g.reportAs("site", value, t)) }
	switch t.kind {
	case structKind:
		for _, f := range t.fields {
			add("v."+f.name, f.t)
		}
	case arrayKind, sliceKind:
		return fmt.Sprintf("for i := range v {\n%s\n}", g.reportAs("site", "v[i]", t.elem))
	case pointerKind:
		add("*v", t.elem)
	case mapKind:
		add("len(v)", intType)
		for _, key := range t.keys {
			add("v["+key+"]", t.elem)
		}
	case funcKind:
		// Calling an impure function would change what is being reported.
		if t.impure || !isPlain(t.key) {
			add("v == nil", boolType)
		} else {
			add(fmt.Sprintf("v(lib.Zero[%s]())", t.key), t.elem)
		}
	default:
		all = append(all, "switch v := v.(type) {")
		for _, member := range t.members {
			all = append(all, fmt.Sprintf("case %s:", member))
			add("v", member)
		}
		all = append(all, "}")
	}
	return lines(all...)
}
