package archtest

import (
	"fmt"
	"go/ast"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
)

// namesAPlayer lists the fields that are the game's own data about who has or did something, and no part's way home.
var namesAPlayer = []string{"entity.owner", "formerOwner.owner", "Cause.Player", "event.only"}

// holdings gives, for each struct of a package, the names of the types that its fields hold or point to.
func holdings(files []source) map[string][]string {
	held := map[string][]string{}
	for _, file := range files {
		for node := range ast.Preorder(file.File) {
			spec, ok := node.(*ast.TypeSpec)
			if !ok {
				continue
			}
			fields, ok := spec.Type.(*ast.StructType)
			if !ok {
				continue
			}
			for _, field := range fields.Fields.List {
				if len(field.Names) == 0 || !slices.Contains(namesAPlayer, spec.Name.Name+"."+field.Names[0].Name) {
					held[spec.Name.Name] = append(held[spec.Name.Name], typesIn(field.Type)...)
				}
			}
		}
	}
	return held
}

// typesIn leaves out the types of other packages, which cannot lead back, and the arguments of functions.
func typesIn(expr ast.Expr) (names []string) {
	ast.Inspect(expr, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncType, *ast.SelectorExpr:
			return false
		case *ast.Ident:
			names = append(names, node.Name)
		}
		return true
	})
	return names
}

// wayBack returns a chain of structs that leads from the first of path back to it, or nil.
func wayBack(held map[string][]string, path []string, seen map[string]bool) []string {
	for _, next := range held[path[len(path)-1]] {
		longer := append(slices.Clone(path), next)
		// A struct that points to its own type is a list, and owns nothing.
		if next == path[0] && len(path) > 1 {
			return longer
		}
		if seen[next] || next == path[0] {
			continue
		}
		seen[next] = true
		if found := wayBack(held, longer, seen); found != nil {
			return found
		}
	}
	return nil
}

// pointersToOwners reports one cycle among the structs of each package that has any.
func pointersToOwners(t *testing.T, tree fs.FS) (faults []string) {
	packages := map[string][]source{}
	for _, file := range sources(t, tree) {
		if slices.ContainsFunc(machines, func(machine string) bool { return within(file.dir, machine) }) {
			packages[file.dir] = append(packages[file.dir], file)
		}
	}
	for dir, files := range packages {
		held := holdings(files)
		for _, name := range slices.Sorted(maps.Keys(held)) {
			if cycle := wayBack(held, []string{name}, map[string]bool{}); cycle != nil {
				faults = append(faults, fmt.Sprintf("%s: a part leads back to its owner: %s", dir, strings.Join(cycle, " -> ")))
				break
			}
		}
	}
	return faults
}

func TestNoPartPointsToItsOwner(t *testing.T) { expect(t, pointersToOwners(t, repository), "") }

func TestPointersToOwnersAreFound(t *testing.T) {
	for code, want := range map[string]string{
		"type Zone struct{ s []*session }; type session struct{ hook func(*Zone) }":                           "",
		"type Zone struct{ s []*session }; type session struct{ zone *Zone }":                                 "Zone -> session -> Zone",
		"type Zone struct{ part }; type part struct{ in map[int]inner }; type inner struct{ q Queue[*Zone] }": "Zone -> part -> inner -> Zone",
	} {
		expect(t, pointersToOwners(t, fixture("internal/zone/a.go", "package a; "+code)), want)
	}
}
