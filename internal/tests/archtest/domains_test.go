package archtest

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

var domains = []string{
	"Tick", "NetworkTime", "Instant", "WallMillis", "Epoch",
	"SnapshotID", "InputSequence", "MessageSequence", "IntentSequence", "Revision",
}

// exportData opens what the compiler recorded about a package.
func exportData(pkg string) (io.ReadCloser, error) {
	out, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", pkg).Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(out)))
}

func TestMixingTimeDomainsDoesNotCompile(t *testing.T) {
	files := token.NewFileSet()
	config := types.Config{Importer: importer.ForCompiler(files, "gc", exportData)}
	for _, a := range domains {
		for _, b := range domains {
			for _, statement := range []string{"_ = a == b", "a = b"} {
				code := fmt.Sprintf("package p; import %q; func f(a clock.%s, b clock.%s) { %s }", module+"/clock", a, b, statement)
				file, err := parser.ParseFile(files, "p.go", code, 0)
				must(t, err)
				if _, err = config.Check("p", files, []*ast.File{file}, nil); (err == nil) != (a == b) {
					t.Fatalf("%s\ngot error %v", code, err)
				}
			}
		}
	}
}
