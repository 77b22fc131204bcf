package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
)

// A target is a loop or a switch, which a break can leave.
type target struct {
	label  string
	isLoop bool
	// callback is set for a range over a function, whose body is a function in TypeScript.
	callback *callback
}

// A callback is left by noting in a variable what is to be done next, and returning false.
type callback struct {
	exit, result string
	// exits holds the jumps to make afterwards. The variable counts them from 1.
	exits []func() []string
}

// within translates the body of a loop or a switch.
func (f *function) within(t *target, body func() []string) []string {
	f.targets = append(f.targets, t)
	lines := body()
	f.targets = f.targets[:len(f.targets)-1]
	return lines
}

// labelled returns a statement with its label, if it has one.
func labelled(label, statement string) string {
	if label == "" {
		return statement
	}
	return labelName(label) + ": " + statement
}

// labelName keeps a label apart from JavaScript's keywords.
func labelName(label string) string { return "$" + label }

func (f *function) branch(s *ast.BranchStmt) []string {
	switch s.Tok {
	case token.GOTO:
		f.refuse("goto cannot be translated", "use a loop with a label, and break or continue")
	case token.FALLTHROUGH:
		return nil
	}
	for i, t := range slices.Backward(f.targets) {
		if s.Label != nil && t.label == s.Label.Name || s.Label == nil && (t.isLoop || s.Tok == token.BREAK) {
			return f.jump(s, i)
		}
	}
	panic("a branch has no target")
}

// jump breaks or continues the target at a depth.
func (f *function) jump(s *ast.BranchStmt, depth int) []string {
	inner := f.innermostCallback()
	switch {
	case inner > depth:
		return f.targets[inner].callback.leave(func() []string { return f.jump(s, depth) })
	case inner == depth && s.Tok == token.BREAK:
		return f.targets[inner].callback.leave(nil)
	case inner == depth:
		return []string{"return true;"}
	case s.Label != nil:
		return []string{s.Tok.String() + " " + labelName(s.Label.Name) + ";"}
	}
	return []string{s.Tok.String() + ";"}
}

// innermostCallback returns a depth, or -1.
func (f *function) innermostCallback() int {
	for i, t := range slices.Backward(f.targets) {
		if t.callback != nil {
			return i
		}
	}
	return -1
}

func (c *callback) leave(then func() []string) []string {
	c.exits = append(c.exits, then)
	return []string{fmt.Sprintf("%s = %d;", c.exit, len(c.exits)), "return false;"}
}

// leave returns from the function, with a value unless that is empty.
func (f *function) leave(value code) []string {
	inner := f.innermostCallback()
	switch {
	case inner < 0 && value.text == "":
		return []string{"return;"}
	case inner < 0:
		return []string{"return " + value.text + ";"}
	}
	c := f.targets[inner].callback
	if value.text == "" {
		return c.leave(func() []string { return f.leave(value) })
	}
	if c.result == "" {
		c.result = f.temporary()
	}
	return append([]string{c.result + " = " + value.text + ";"}, c.leave(func() []string { return f.leave(named(c.result)) })...)
}
