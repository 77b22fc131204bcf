package archtest

import (
	"fmt"
	"go/ast"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"testing"
)

var (
	// impurePackage matches the standard packages that reach outside the program, and every other module.
	impurePackage = regexp.MustCompile(`^(os|net|syscall|testing|plugin|crypto/rand|crypto/tls|io/ioutil|C)(/|$)|^log$|^[^/]*\.`)
	purePackage   = regexp.MustCompile(`^(net/url|net/netip|golang\.org/x/text/.*|google\.golang\.org/protobuf/encoding/protowire)$`)

	// impureName matches the parts of other packages that read a clock, start a goroutine, touch a file or draw on
	// global randomness.
	impureName = regexp.MustCompile(`^(` + strings.Join([]string{
		`time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker|Local|LoadLocation)`,
		`context\.(WithTimeout|WithDeadline|AfterFunc).*`,
		`math/rand(/v2)?\.(N|Int.*|Uint.*|.*Float.*|Perm|Shuffle|Read|Seed)`,
		`hash/maphash\.(MakeSeed|Hash)`,
		`sync\.WaitGroup`,
		`.*/store\.(NewCommit|PlanUndo)`,
		`fmt\.(Print|Scan).*`,
		`log/slog\.(Default|With|(Debug|Info|Warn|Error)(Context)?|Log|LogAttrs)`,
		`path/filepath\.(Abs|Glob|Walk|WalkDir|EvalSymlinks)`,
	}, "|") + `)$`)
)

func impurities(t *testing.T, tree fs.FS) (faults []string) {
	for _, file := range sources(t, tree) {
		// The core may name the types of package store, and is given a store by a driver.
		if !isCore(file.dir) || file.dir == "store" {
			continue
		}
		fault := func(what string) { faults = append(faults, fmt.Sprintf("%s %s in the pure core", file.name, what)) }
		imported := map[string]string{}
		for _, spec := range file.Imports {
			pkg := importPath(spec)
			name := path.Base(strings.TrimSuffix(pkg, "/v2"))
			if spec.Name != nil {
				name = spec.Name.Name
			}
			imported[name] = pkg
			if name == "." {
				fault("hides its uses of " + pkg + " with a dot import")
			}
			if impurePackage.MatchString(pkg) && !purePackage.MatchString(pkg) && !within(pkg, module) {
				fault("imports " + pkg)
			}
		}
		for node := range ast.Preorder(file.File) {
			switch node := node.(type) {
			case *ast.GoStmt:
				fault("starts a goroutine")
			case *ast.SelectorExpr:
				// A name that the parser resolved is a local one, and so not a package.
				if x, ok := node.X.(*ast.Ident); ok && x.Obj == nil {
					if name := imported[x.Name] + "." + node.Sel.Name; impureName.MatchString(name) {
						fault("uses " + name)
					}
				}
			}
		}
	}
	return faults
}

func TestCoreIsPure(t *testing.T) { expect(t, impurities(t, repository), "") }

func TestImpuritiesAreFound(t *testing.T) {
	for _, test := range []struct{ file, code, want string }{
		{"clock/a.go", `import "time"; var d time.Duration; func f(time time.Time) { time.After(time) }`, ""},
		{"netsim/a.go", `import "math/rand/v2"; var n = rand.New(rand.NewPCG(1, 2)).IntN(6)`, ""},
		{"server/a.go", `import "time"; func f() { go time.Now() }`, ""},
		{"clock/a.go", `import "time"; var t = time.Now()`, "clock/a.go uses time.Now"},
		{"a.go", `import clock "time"; var since = clock.Since`, "uses time.Since"},
		{"a.go", `import . "time"; var t = Now()`, "dot import"},
		{"internal/zone/a.go", `func f() { go f() }`, "starts a goroutine"},
		{"internal/linkmodel/a.go", `import "net"`, "imports net"},
		{"save/a.go", `import "os"`, "imports os"},
		{"playout/a.go", `import "math/rand/v2"; var n = rand.IntN(6)`, "uses math/rand/v2.IntN"},
		{"internal/state/a.go", `import "crypto/rand"`, "imports crypto/rand"},
		{"internal/order/a.go", `import "example.com/any"`, "imports example.com/any"},
		{"netsim/a.go", `import "` + module + `/store"; var c = store.NewCommit()`, "store.NewCommit"},
		{"netsim/a.go", `import "testing"`, "imports testing"},
	} {
		expect(t, impurities(t, fixture(test.file, "package a; "+test.code)), test.want)
	}
}
