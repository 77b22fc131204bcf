// Package archtest tests the shape of the repository: what imports what, what the core may touch, and that the docs
// show code that exists. Each check takes a file system, so that a test can also show it failing.
package archtest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const (
	module = "github.com/tactus-netcode/tactus"
	root   = "../../.."
)

var repository = os.DirFS(root)

// A source is one Go file.
type source struct {
	*ast.File
	name, dir string
}

// sources leaves out the tests.
func sources(t *testing.T, tree fs.FS) []source {
	return slices.DeleteFunc(sourcesAndTests(t, tree), func(s source) bool { return strings.HasSuffix(s.name, "_test.go") })
}

func sourcesAndTests(t *testing.T, tree fs.FS) []source {
	var list []source
	must(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		base := entry.Name()
		if entry.IsDir() && name != "." && (base[0] == '.' || base == "node_modules" || base == "testdata") {
			return fs.SkipDir
		}
		if path.Ext(name) != ".go" {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, read(t, tree, name), 0)
		list = append(list, source{file, name, path.Dir(name)})
		return err
	}))
	if len(list) == 0 {
		t.Fatal("found no Go files")
	}
	return list
}

func importPath(spec *ast.ImportSpec) string { return strings.Trim(spec.Path.Value, "\"`") }

// within reports whether a package is dir or lies below it.
func within(pkg, dir string) bool { return pkg == dir || strings.HasPrefix(pkg, dir+"/") }

func read(t *testing.T, tree fs.FS, name string) string {
	b, err := fs.ReadFile(tree, name)
	must(t, err)
	return string(b)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture makes a file system from pairs of a name and a text.
func fixture(pairs ...string) fs.FS {
	tree := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		tree[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return tree
}

// expect wants no fault if want is empty, and otherwise exactly one, which contains want.
func expect(t *testing.T, faults []string, want string) {
	t.Helper()
	if want == "" {
		for _, fault := range faults {
			t.Error(fault)
		}
	} else if len(faults) != 1 || !strings.Contains(faults[0], want) {
		t.Errorf("got faults %q, want one with %q", faults, want)
	}
}
