package archtest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// otherSystems have files of their own, or 32 bits. `make cross` builds for them, which takes half a minute each.
var otherSystems = []string{"darwin/arm64", "windows/amd64", "freebsd/amd64", "linux/arm"}

// A declarationParser drops the function bodies of all files outside one folder, since those are most of a type check's work.
type declarationParser struct{ dir string }

func (p declarationParser) parse(files *token.FileSet, name string, text []byte) (*ast.File, error) {
	file, err := parser.ParseFile(files, name, text, parser.SkipObjectResolution)
	if err != nil || strings.HasPrefix(name, p.dir+string(filepath.Separator)) {
		return file, err
	}
	for _, declaration := range file.Decls {
		if function, ok := declaration.(*ast.FuncDecl); ok {
			function.Body = nil
		}
	}
	return file, nil
}

// typeFaults checks a module's packages as the compiler for a system would.
func typeFaults(t *testing.T, dir, system string) (faults []string) {
	dir, err := filepath.Abs(dir)
	must(t, err)
	goos, goarch, _ := strings.Cut(system, "/")
	loaded, err := packages.Load(&packages.Config{
		Mode: packages.LoadAllSyntax &^ packages.NeedTypesInfo, Dir: dir, ParseFile: declarationParser{dir}.parse,
		Env: append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0", "GOFLAGS="),
	}, "./...")
	must(t, err)
	for _, pkg := range loaded {
		for _, fault := range pkg.Errors {
			faults = append(faults, system+": "+fault.Error())
		}
	}
	return faults
}

func TestEveryPackageTypeChecksForOtherSystems(t *testing.T) {
	for _, system := range otherSystems {
		expect(t, typeFaults(t, root, system), "")
	}
}

func TestAFaultForOneSystemIsFound(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, fixture(
		"go.mod", "module example.com/a",
		"a.go", "package a; func f() int { return size() + 1<<31 }",
		"size_linux.go", "package a; func size() int { return 0 }",
	)))
	expect(t, typeFaults(t, dir, "linux/amd64"), "")
	expect(t, typeFaults(t, dir, "linux/arm"), "overflows")
	expect(t, typeFaults(t, dir, "windows/amd64"), "undefined: size")
}
