package archtest

import (
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

// Every package is in one layer, and imports only from the layers before it. A name that ends in "/..." stands for the
// packages of that tree, which may import each other.
var (
	// core is pure: see purity_test.go.
	core = [][]string{
		{"clock", "linkspec", "store", "internal/handle", "internal/keylock", "internal/prefetch"},
		{"playout", "save", "internal/budget", "internal/linkmodel", "internal/matching", "internal/order", "internal/savecodec", "internal/storekey", "internal/wire"},
		{"stats", "internal/state"},
		{"internal/game", "internal/generate"},
		{"internal/protocol", "internal/scene"},
		{"internal/board", "internal/replica/predict", "internal/replica/view", "internal/zone/saver", "internal/zone/snapshot"},
		{"internal/replica", "internal/zone"},
		{"internal/finding"},
		{".", "internal/admission"},
		{"netsim"},
	}
	layers = slices.Concat(core, [][]string{
		{"store/filestore", "store/storetest", "internal/clusterapi", "internal/host/realtime", "internal/host/transport"},
		{"internal/host/capture", "internal/host/degrade"},
		{"client", "server"},
		{"cluster"},
		{"internal/generate/source", "internal/generate/sourcemap"},
		{"internal/generate/declared", "internal/generate/writes"},
		{"internal/generate/translate"},
		{"internal/generate/output"},
		{"examples/...", "internal/cli/..."},
		{"bench/...", "cmd/tactus", "internal/tests/...", "tools/..."},
	})
)

// machines are built of parts. A package below a machine is one of its parts, and closed to the rest of the product.
var machines = []string{"internal/zone", "internal/replica"}

// placeOf returns the layer of a package and the name that lists it there. The layer is -1 if none does.
func placeOf(dir string) (layer int, listedAs string) {
	for i, names := range layers {
		for _, name := range names {
			tree, isTree := strings.CutSuffix(name, "/...")
			if dir == name || isTree && within(dir, tree) {
				return i, name
			}
		}
	}
	return -1, ""
}

func isCore(dir string) bool {
	layer, _ := placeOf(dir)
	return layer >= 0 && layer < len(core)
}

// ownImports returns the directories of this module that a file imports.
func (s source) ownImports() (dirs []string) {
	for _, spec := range s.Imports {
		if within(importPath(spec), module) {
			dirs = append(dirs, path.Clean("."+strings.TrimPrefix(importPath(spec), module)))
		}
	}
	return dirs
}

// whyNot says what forbids one package to import another, if anything does.
func whyNot(importer, imported string) string {
	importerLayer, importerName := placeOf(importer)
	importedLayer, importedName := placeOf(imported)
	if importedName != importerName && importedLayer >= importerLayer {
		return "which is not in a lower layer"
	}
	for _, machine := range machines {
		if strings.HasPrefix(imported, machine+"/") && importer != machine {
			return "which is a closed part of " + machine
		}
	}
	if within(importer, "examples") && within(imported, "internal") {
		return "which no game can import"
	}
	return ""
}

func importFaults(t *testing.T, tree fs.FS) (faults []string) {
	for _, file := range sources(t, tree) {
		if layer, _ := placeOf(file.dir); layer < 0 {
			faults = append(faults, file.dir+" is in no layer: add it to imports_test.go and to docs/architecture.md")
			continue
		}
		for _, dir := range file.ownImports() {
			if why := whyNot(file.dir, dir); why != "" {
				faults = append(faults, fmt.Sprintf("%s imports %s, %s", file.name, path.Join(module, dir), why))
			}
		}
	}
	return faults
}

func TestImportsPointDown(t *testing.T) { expect(t, importFaults(t, repository), "") }

func TestImportFaultsAreFound(t *testing.T) {
	for _, test := range []struct{ file, imports, want string }{
		{"playout/a.go", "/clock", ""},
		{"server/a.go", "", ""},
		{"internal/zone/a.go", "/internal/zone/saver", ""},
		{"examples/hosted/a.go", "/examples/arena", ""},
		{"clock/a.go", "/playout", "clock/a.go imports"},
		{"netsim/a.go", "/store/filestore", "not in a lower layer"},
		{"server/a.go", "/cluster", "not in a lower layer"},
		{"internal/zone/a.go", "/internal/replica", "not in a lower layer"},
		{"internal/replica/a.go", "/internal/zone", "not in a lower layer"},
		{"internal/replica/view/a.go", "/internal/replica/predict", "not in a lower layer"},
		{"internal/zone/snapshot/a.go", "/internal/zone", "not in a lower layer"},
		{"server/a.go", "/internal/zone/saver", "closed part"},
		{"internal/replica/a.go", "/internal/zone/snapshot", "closed part"},
		{"examples/farm/a.go", "/internal/state", "no game can import"},
		{"internal/new/a.go", "/clock", "in no layer"},
	} {
		tree := fixture(test.file, fmt.Sprintf("package a; import %q", module+test.imports))
		expect(t, importFaults(t, tree), test.want)
	}
}

func TestTheServerLinksOnlyWhatItRuns(t *testing.T) {
	list := exec.Command("go", "list", "-deps", module+"/server")
	out, err := list.CombinedOutput()
	if err != nil || !slices.Contains(strings.Fields(string(out)), "net/http") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	unwanted := []string{"github.com/nats-io", "github.com/alecthomas/kong", "go/types", module + "/netsim"}
	for _, pkg := range strings.Fields(string(out)) {
		if slices.ContainsFunc(unwanted, func(dir string) bool { return within(pkg, dir) }) {
			t.Errorf("server links %s", pkg)
		}
	}
}
