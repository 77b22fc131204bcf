package scaffold

import (
	"errors"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// These tests download nothing. `make test-install` builds the page, and the window with Ebitengine itself.

const ebitengine = "github.com/hajimehoshi/ebiten/v2"

func goIn(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GOWORK=off")
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %v: %v\n%s%s", args, err, out, &stderr)
	}
	return string(out)
}

func TestAWebGameCompilesAndPassesItsTest(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "My First Game")
	must(t, Write(dir+"/", Web, ownCheckout(t)))
	if out := goIn(t, dir, "test", "-mod=mod", "-vet=off", "-v", "./..."); !strings.Contains(out, "--- PASS: TestPlayersCollectCoins") {
		t.Errorf("the game's test did not run:\n%s", out)
	}
}

// The type checker passes over the uses of a package that it cannot import, and checks the rest.
func TestAWindowCompilesButForEbitengine(t *testing.T) {
	dir := t.TempDir()
	must(t, Write(dir, Ebitengine, ownCheckout(t)))
	goIn(t, dir, "mod", "edit", "-droprequire="+ebitengine)
	goIn(t, dir, "test", "-mod=mod", "-vet=off", ".")

	names, err := filepath.Glob(filepath.Join(dir, "window", "*.go"))
	must(t, err)
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		file, err := parser.ParseFile(positions, name, nil, 0)
		must(t, err)
		for _, spec := range file.Imports {
			// The checker would take the last part of the path for the package's name.
			if spec.Path.Value == `"`+ebitengine+`"` {
				spec.Name = ast.NewIdent("ebiten")
			}
		}
		files = append(files, file)
	}
	config := types.Config{
		Importer: importer.ForCompiler(positions, "gc", func(path string) (io.ReadCloser, error) {
			if strings.HasPrefix(path, ebitengine) {
				return nil, errors.ErrUnsupported
			}
			return os.Open(strings.TrimSpace(goIn(t, dir, "list", "-mod=mod", "-export", "-f={{.Export}}", path)))
		}),
		Error: func(err error) {
			if !strings.Contains(err.Error(), "could not import "+ebitengine) {
				t.Error(err)
			}
		},
	}
	window, _ := config.Check("main", positions, files, nil)
	if window.Scope().Lookup("main") == nil {
		t.Error("the window has no main function")
	}
}
