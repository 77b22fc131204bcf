// Package source loads a Go package, with the syntax and types of all that its steps might call.
package source

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Tactus is the import path of the root package.
const Tactus = "github.com/tactus-netcode/tactus"

// A Program is a package, what it imports, and the packages of its module that import it.
type Program struct {
	Fset *token.FileSet
	// Info covers all of Packages.
	Info *types.Info
	Root *Package
	// Packages are those that were read from source, each after its imports.
	Packages []*Package

	byTypes      map[*types.Package]*Package
	byFile       map[*token.File]*Package
	functions    map[*types.Func]*ast.FuncDecl
	declarations map[*types.Var]*ast.ValueSpec
}

// A Package is one that was read from source.
type Package struct {
	Types *types.Package
	Files []*ast.File
	Dir   string
	// Standard is set for the standard library, and Library for that and for Tactus itself.
	Standard, Library bool
	// Local is set for the packages of the main module.
	Local bool
	// Outside is set for one that the root does not import. It is read only for what it may write.
	Outside bool
}

// Package returns a package, or nil if it was not read from source.
func (p *Program) Package(pkg *types.Package) *Package { return p.byTypes[pkg] }

// PackageAt returns the package that holds a position, or nil if it was not read from source.
func (p *Program) PackageAt(pos token.Pos) *Package { return p.byFile[p.Fset.File(pos)] }

// Function returns a function's declaration, or nil if it was not read from source.
func (p *Program) Function(f *types.Func) *ast.FuncDecl { return p.functions[f.Origin()] }

// Variable returns a package variable's declaration, or nil if it was not read from source.
func (p *Program) Variable(v *types.Var) *ast.ValueSpec { return p.declarations[v] }

// Where returns a position as file and line. A file of the main module is given from the working directory, so
// that a terminal or an editor can open it, and any other by its import path.
func (p *Program) Where(pos token.Pos) string {
	at := p.Fset.Position(pos)
	name := filepath.Base(at.Filename)
	pkg := p.PackageAt(pos)
	if pkg != nil && pkg.Local {
		name = fromWorkingDirectory(at.Filename)
	} else if pkg != nil {
		name = path.Join(pkg.Types.Path(), name)
	}
	return fmt.Sprintf("%s:%d", filepath.ToSlash(name), at.Line)
}

// fromWorkingDirectory shortens an absolute path that is inside the working directory. Any other stays whole, since ".."
// leads elsewhere if the working directory was reached by a link.
func fromWorkingDirectory(file string) string {
	here, err := os.Getwd()
	if err != nil {
		return file
	}
	relative, err := filepath.Rel(here, file)
	if err != nil || !filepath.IsLocal(relative) {
		return file
	}
	return relative
}

// SharesLoopVariables reports whether the code at a position has one variable for all iterations of a loop, as before
// Go 1.22.
func (p *Program) SharesLoopVariables(pos token.Pos) bool {
	for _, file := range p.PackageAt(pos).Files {
		if file.FileStart <= pos && pos <= file.FileEnd {
			language := p.Info.FileVersions[file]
			return language != "" && version.Compare(language, "go1.22") < 0
		}
	}
	return false
}

// IsGlobal reports whether an object is declared at the top level of a package.
func IsGlobal(object types.Object) bool {
	return object.Pkg() != nil && object.Parent() == object.Pkg().Scope()
}

// QualifiedName returns a named type's import path and name, as in "time.Duration", and "" for any other type. Tactus's
// own import path is shortened to "tactus".
func QualifiedName(t types.Type) string {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return ""
	}
	return strings.Replace(named.Obj().Pkg().Path(), Tactus, "tactus", 1) + "." + named.Obj().Name()
}

func (p *Program) add(pkg *Package) {
	p.Packages = append(p.Packages, pkg)
	p.byTypes[pkg.Types] = pkg
	for _, file := range pkg.Files {
		p.byFile[p.Fset.File(file.Pos())] = pkg
		for _, declaration := range file.Decls {
			p.index(declaration)
		}
	}
}

func (p *Program) index(declaration ast.Decl) {
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		if f, ok := p.Info.Defs[d.Name].(*types.Func); ok {
			p.functions[f] = d
		}
	case *ast.GenDecl:
		if d.Tok != token.VAR {
			return
		}
		for _, spec := range d.Specs {
			values := spec.(*ast.ValueSpec)
			for _, name := range values.Names {
				if v, ok := p.Info.Defs[name].(*types.Var); ok {
					p.declarations[v] = values
				}
			}
		}
	}
}

// NameIn returns the name that an expression is, with or without a package, or nil.
func NameIn(e ast.Expr) *ast.Ident {
	switch n := ast.Unparen(e).(type) {
	case *ast.Ident:
		return n
	case *ast.SelectorExpr:
		return n.Sel
	}
	return nil
}
