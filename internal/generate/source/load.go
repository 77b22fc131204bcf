package source

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

// maxErrors bounds the compile errors that are reported for one package.
const maxErrors = 10

// translatable lists the packages of the standard library and of Tactus that a step may call into.
var translatable = []string{
	"cmp", "errors", "math", "math/bits", "math/rand/v2", "slices", "time", Tactus + "/clock", Tactus + "/playout",
}

// Load reads the package in a folder, with the given build tags. It runs the go command, and none of the package's code.
//
// The game's own packages and its libraries are read from source. The rest, such as net/http, come from the compiler's
// cache, which is many times faster.
func Load(ctx context.Context, dir string, tags ...string) (*Program, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	config := &packages.Config{
		Context: ctx,
		Dir:     dir,
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedCompiledGoFiles | packages.NeedImports |
			packages.NeedDeps | packages.NeedExportFile | packages.NeedModule,
	}
	if len(tags) > 0 {
		config.BuildFlags = []string{"-tags=" + strings.Join(tags, ",")}
	}
	rootID, importers, err := findImporters(*config)
	if err != nil {
		return nil, err
	}
	roots, err := packages.Load(config, append(importers, ".")...)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(roots, func(listed *packages.Package) bool { return listed.ID == rootID })
	if i < 0 {
		return nil, fmt.Errorf("the package in %s changed while it was read", dir)
	}
	l := newLoader(roots[i])
	// An export file refers to the types of its imports, so those that come from source have to be there first.
	for listed := range packages.Postorder([]*packages.Package{l.root}) {
		if !l.fromSource[listed] {
			continue
		}
		if err := l.check(listed); err != nil {
			return nil, err
		}
	}
	l.program.Root = l.program.Packages[len(l.program.Packages)-1]
	l.checkImporters(roots)
	return l.program, nil
}

// checkImporters reads the packages that import the root, with those of the same module that they import.
func (l *loader) checkImporters(roots []*packages.Package) {
	for listed := range packages.Postorder(roots) {
		if !l.fromSource[listed] && isLocal(listed) && !l.isLibrary(listed) {
			// One that does not compile is in no running server, so it is left out.
			_ = l.check(listed)
		}
	}
}

func isLocal(listed *packages.Package) bool { return listed.Module != nil && listed.Module.Main }

type loader struct {
	program    *Program
	root       *packages.Package
	fromSource map[*packages.Package]bool
	loaded     map[string]*types.Package
}

func newLoader(root *packages.Package) *loader {
	l := &loader{
		root:       root,
		fromSource: map[*packages.Package]bool{},
		loaded:     map[string]*types.Package{"unsafe": types.Unsafe},
		program: &Program{
			Fset: token.NewFileSet(),
			Info: &types.Info{
				Types:        map[ast.Expr]types.TypeAndValue{},
				Instances:    map[*ast.Ident]types.Instance{},
				Defs:         map[*ast.Ident]types.Object{},
				Uses:         map[*ast.Ident]types.Object{},
				Implicits:    map[ast.Node]types.Object{},
				Selections:   map[*ast.SelectorExpr]*types.Selection{},
				FileVersions: map[*ast.File]string{},
			},
			byTypes:      map[*types.Package]*Package{},
			byFile:       map[*token.File]*Package{},
			functions:    map[*types.Func]*ast.FuncDecl{},
			declarations: map[*types.Var]*ast.ValueSpec{},
		},
	}
	l.choose(root)
	return l
}

// choose marks a package, and those that a step could reach through it, to be read from source.
func (l *loader) choose(listed *packages.Package) {
	callable := !l.isLibrary(listed) || slices.Contains(translatable, listed.PkgPath)
	if listed.PkgPath == Tactus {
		// A step gets values of these packages from its Step, without importing them.
		l.choose(listed.Imports[Tactus+"/clock"])
	}
	if l.fromSource[listed] || !callable {
		return
	}
	l.fromSource[listed] = true
	for _, imported := range listed.Imports {
		l.choose(imported)
	}
}

func isStandard(listed *packages.Package) bool {
	return listed.Module == nil && len(listed.GoFiles) > 0
}

func (l *loader) isLibrary(listed *packages.Package) bool {
	path := listed.PkgPath + "/"
	game := strings.Contains(path, "/examples/") || strings.Contains(path, "/testdata/")
	return listed != l.root && (isStandard(listed) || strings.HasPrefix(path, Tactus+"/") && !game)
}

// check parses and type-checks a package. What else the go command holds against it is no obstacle: a page that it
// embeds may be waiting for the very module that is being generated.
func (l *loader) check(listed *packages.Package) error {
	if len(listed.CompiledGoFiles) == 0 {
		return failure(listed)
	}
	pkg := &Package{
		Dir:      listed.Dir,
		Standard: listed != l.root && isStandard(listed),
		Library:  l.isLibrary(listed),
		Local:    listed == l.root || isLocal(listed),
		Outside:  !l.fromSource[listed],
	}
	for _, name := range listed.CompiledGoFiles {
		file, err := parser.ParseFile(l.program.Fset, name, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		pkg.Files = append(pkg.Files, file)
	}
	var faults []error
	config := types.Config{
		Importer: importer(func(path string) (*types.Package, error) { return l.imported(listed, path) }),
		Sizes:    types.SizesFor("gc", "amd64"),
		Error:    func(err error) { faults = append(faults, err) },
	}
	if listed.Module != nil && listed.Module.GoVersion != "" {
		config.GoVersion = "go" + listed.Module.GoVersion
	}
	pkg.Types, _ = config.Check(listed.PkgPath, l.program.Fset, pkg.Files, l.program.Info)
	if len(faults) > 0 {
		return errors.Join(faults[:min(len(faults), maxErrors)]...)
	}
	l.loaded[listed.PkgPath] = pkg.Types
	l.program.add(pkg)
	return nil
}

type importer func(path string) (*types.Package, error)

func (i importer) Import(path string) (*types.Package, error) { return i(path) }

func (l *loader) imported(by *packages.Package, path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	listed := by.Imports[path]
	if listed == nil {
		return nil, failure(by)
	}
	if pkg := l.loaded[listed.PkgPath]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	if listed.ExportFile == "" {
		return nil, failure(listed)
	}
	file, err := os.Open(listed.ExportFile)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := gcexportdata.NewReader(file) //nolint:staticcheck // Before Go 1.28 an export file is an archive.
	if err != nil {
		return nil, err
	}
	return gcexportdata.Read(data, l.program.Fset, l.loaded, listed.PkgPath)
}

// failure returns the go command's reason why a package cannot be built.
func failure(listed *packages.Package) error {
	for pkg := range packages.Postorder([]*packages.Package{listed}) {
		if len(pkg.Errors) > 0 {
			return errors.New(pkg.Errors[0].Msg)
		}
	}
	return fmt.Errorf("package %s cannot be built", listed.ID)
}
