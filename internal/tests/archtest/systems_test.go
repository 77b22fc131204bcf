package archtest

import (
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"testing"
)

// `make cross` is the real thing, and takes minutes. This reads only the declarations of what the package imports.
func TestTheSocketLayerCompilesForOtherSystems(t *testing.T) {
	// The importer has no other way to be told the system.
	defer func(was build.Context) { build.Default = was }(build.Default)
	build.Default.CgoEnabled = false
	for _, system := range []string{"darwin", "windows"} {
		build.Default.GOOS = system
		dir, err := filepath.Abs(filepath.Join(root, "internal/host/transport"))
		must(t, err)
		pkg, err := build.ImportDir(dir, 0)
		must(t, err)
		set := token.NewFileSet()
		var files []*ast.File
		for _, name := range pkg.GoFiles {
			file, err := parser.ParseFile(set, filepath.Join(dir, name), nil, 0)
			must(t, err)
			files = append(files, file)
		}
		config := types.Config{Importer: importer.ForCompiler(set, "source", nil)}
		if _, err := config.Check(pkg.Name, set, files, nil); err != nil {
			t.Errorf("for %s: %v", system, err)
		}
	}
}
