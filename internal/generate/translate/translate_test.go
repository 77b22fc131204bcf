package translate_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/tactus-netcode/tactus/internal/generate/source"
	"github.com/tactus-netcode/tactus/internal/generate/translate"
	"github.com/tactus-netcode/tactus/internal/tests/noderun"
)

// casesDir holds functions with no parameters, whose names say what must come of them:
//
//	Same...     returns the same in Go and in Node
//	Panics...   panics in Go, and throws in Node
//	Throws...   runs in Go, and throws in Node
//	Refused...  is refused
//
// For the last two, a comment "// Name: text" gives part of the message. That of a refusal stands on the refused line.
const casesDir = "testdata/cases"

var loadCases = sync.OnceValues(func() (*source.Program, error) { return source.Load(context.Background(), casesDir) })

func cases(t *testing.T, prefixes ...string) (*source.Program, []string) {
	t.Helper()
	program, err := loadCases()
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, name := range program.Root.Types.Scope().Names() {
		for _, prefix := range prefixes {
			if strings.HasPrefix(name, prefix) {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		t.Fatalf("no case begins with %v", prefixes)
	}
	return program, names
}

// expectation returns the text of a case's comment, and where that stands.
func expectation(t *testing.T, program *source.Program, name string) (text, where string) {
	t.Helper()
	for _, file := range program.Root.Files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if text, ok := strings.CutPrefix(comment.Text, "// "+name+": "); ok {
					return text, program.Where(comment.Pos())
				}
			}
		}
	}
	t.Fatalf("%s has no comment that says what to expect", name)
	return "", ""
}

// inGo runs cases, and returns a line for each.
func inGo(t *testing.T, program *source.Program, names []string) []string {
	t.Helper()
	list := fmt.Sprintf("package main\nimport cases %q\nfunc init() { all = []any{cases.%s} }\n", program.Root.Types.Path(), strings.Join(names, ", cases."))
	written := filepath.Join(noderun.Folder(t, map[string]string{"list.go": list}), "list.go")
	// The overlay puts the list into the module, which alone may import the cases.
	seen, _ := filepath.Abs("testdata/driver/list.go")
	overlay := noderun.Folder(t, map[string]string{"overlay.json": fmt.Sprintf(`{"Replace": {%q: %q}}`, seen, written)})
	out := noderun.Output(t, ".", "go", "run", "-overlay", filepath.Join(overlay, "overlay.json"), "./testdata/driver")
	return strings.Split(strings.TrimSuffix(out, "\n"), "\n")
}

func TestTranslationDoesWhatGoDoes(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("other processors fuse multiply and add")
	}
	t.Parallel()
	program, names := cases(t, "Same", "Panics", "Throws")
	module, err := translate.New(program).Functions(names...)
	if err != nil {
		t.Fatal(err)
	}
	driver, err := os.ReadFile("testdata/driver/main.ts")
	if err != nil {
		t.Fatal(err)
	}
	dir := noderun.Folder(t, map[string]string{"cases.ts": module.Text, "main.ts": string(driver)})
	want := inGo(t, program, names)
	got := strings.Split(noderun.Run(t, dir, "main.ts"), "\n")
	for i, name := range names {
		panicked := want[i] == "panic"
		switch {
		case strings.HasPrefix(name, "Same") && (got[i] != want[i] || panicked):
			t.Errorf("%s: %s", name, difference(got[i], want[i]))
		case strings.HasPrefix(name, "Panics") && (!panicked || !strings.HasPrefix(got[i], "throw")):
			t.Errorf("%s gives %s in Node and %s in Go", name, got[i], want[i])
		case strings.HasPrefix(name, "Throws"):
			if text, _ := expectation(t, program, name); panicked || !strings.Contains(got[i], text) {
				t.Errorf("%s gives %s in Node and %s in Go", name, got[i], want[i])
			}
		}
	}
	if regexp.MustCompile(`BigInt\.as(Int|Uint)N\(|Math\.(sin|cos|tan|exp|log|pow|hypot|atan2)\(`).MatchString(module.Text) {
		t.Error("the module uses a function that aborts Node 20, or that differs between engines")
	}
	noderun.Check(t, dir)
}

func difference(got, want string) string {
	a := strings.Fields(got)
	b := strings.Fields(want)
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return fmt.Sprintf("from value %d on, Node gives %.120s and Go %.120s", i, strings.Join(a[i:], " "), strings.Join(b[i:], " "))
		}
	}
	return fmt.Sprintf("Node gives %d values and Go %d: %.120s", len(a), len(b), want)
}

func TestRefusalsNameTheLineTheChainAndTheWayOut(t *testing.T) {
	t.Parallel()
	program, names := cases(t, "Refused")
	translator := translate.New(program)
	for _, name := range names {
		text, where := expectation(t, program, name)
		_, err := translator.Functions(name)
		refusal, ok := errors.AsType[*source.Refusal](err)
		switch {
		case !ok:
			t.Errorf("%s is not refused: %v", name, err)
		case refusal.Where != where || !strings.Contains(refusal.What, text):
			t.Errorf("%s: want %q at %s, got %v", name, text, where, err)
		case !strings.HasPrefix(refusal.Chain[0], "cases."+name) || refusal.WayOut == "":
			t.Errorf("%s: the chain or the way out is missing: %v", name, err)
		}
	}
}

func TestOnlyWhatIsReachedIsWritten(t *testing.T) {
	t.Parallel()
	program, _ := cases(t, "Same")
	module, err := translate.New(program).Functions("SameLabels")
	if err != nil {
		t.Fatal(err)
	}
	for _, absent := range []string{"int64", "Copyright", "SameSwitches"} {
		if strings.Contains(module.Text, absent) {
			t.Errorf("the module has %s", absent)
		}
	}
	module, err = translate.New(program).Functions("SameMath")
	if err != nil || !strings.Contains(module.Text, "Copyright 2009 The Go Authors") {
		t.Errorf("a module with package math lacks Go's licence (%v)", err)
	}
}
