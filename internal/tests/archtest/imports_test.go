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

// storeInterface is the one package whose subpackages are not on its floor. The core may name its types, and is
// given a store by a driver.
const storeInterface = "store"

// The floors of the house, from the lowest. A package imports nothing from a floor above its own.
var (
	core = [][]string{
		{"clock", storeInterface},
		{"save", "playout", "stats"},
		{"internal/state"},
		{"internal/order"},
		{"internal/wire"},
		{"linkspec"},
		{"internal/linkmodel"},
		{"internal/engine"},
		{"."},
		{"netsim"},
	}
	floors = slices.Concat(core, [][]string{
		{"store/filestore", "store/storetest", "internal/host/transport", "internal/host/capture"},
		{"server", "client"},
		{"cluster"},
		{"examples"},
		{"bench", "cmd"},
	})
)

// listedFloor returns -1 for a package that is not listed.
func listedFloor(dir string) int {
	return slices.IndexFunc(floors, func(floor []string) bool {
		return slices.ContainsFunc(floor, func(room string) bool { return dir == room || room != storeInterface && within(dir, room) })
	})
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

// placed gives the floor of each package. One that is not listed is on the lowest floor that imports it, so whatever
// the core uses is core too. One that nothing imports is at the top.
func placed(files []source) map[string]int {
	at := map[string]int{}
	for _, file := range files {
		at[file.dir] = listedFloor(file.dir)
		if at[file.dir] < 0 {
			at[file.dir] = len(floors)
		}
	}
	for moved := true; moved; {
		moved = false
		for _, file := range files {
			for _, dir := range file.ownImports() {
				if listedFloor(dir) < 0 && at[dir] > at[file.dir] {
					at[dir], moved = at[file.dir], true
				}
			}
		}
	}
	return at
}

func upwardImports(t *testing.T, tree fs.FS) (faults []string) {
	files := sources(t, tree)
	floor := placed(files)
	for _, file := range files {
		for _, dir := range file.ownImports() {
			if listedFloor(dir) > floor[file.dir] {
				faults = append(faults, fmt.Sprintf("%s imports %s, which is above it", file.name, path.Join(module, dir)))
			}
		}
	}
	return faults
}

func TestImportsPointDown(t *testing.T) { expect(t, upwardImports(t, repository), "") }

func TestUpwardImportsAreFound(t *testing.T) {
	for _, test := range []struct{ file, imports, want string }{
		{"playout/a.go", "/clock", ""},
		{"server/a.go", "", ""},
		{"clock/a.go", "/playout", "clock/a.go imports"},
		{"internal/engine/a.go", "", "above it"},
		{"a.go", "/netsim", "above it"},
		{"netsim/links/a.go", "/internal/host/transport", "above it"},
		{"netsim/a.go", "/store", ""},
		{"netsim/a.go", "/store/filestore", "above it"},
		{"server/a.go", "/cluster", "above it"},
	} {
		tree := fixture(test.file, fmt.Sprintf("package a; import %q", module+test.imports))
		expect(t, upwardImports(t, tree), test.want)
	}
}

func TestAnUnlistedPackageFollowsTheRulesOfItsImporter(t *testing.T) {
	tree := fixture(
		"netsim/a.go", fmt.Sprintf("package a; import %q", module+"/internal/middle"),
		"internal/middle/a.go", fmt.Sprintf("package a; import %q", module+"/internal/deep"),
		"internal/deep/a.go", fmt.Sprintf(`package a; import (%q; "os")`, module+"/server"),
		"internal/apart/a.go", fmt.Sprintf(`package a; import (%q; "os")`, module+"/server"),
	)
	expect(t, upwardImports(t, tree), "internal/deep/a.go imports")
	expect(t, impurities(t, tree), "internal/deep/a.go imports os")
}

func TestServerLinksNoClusterOrCommandLineLibrary(t *testing.T) {
	list := exec.Command("go", "list", "-deps", module+"/server")
	out, err := list.CombinedOutput()
	if err != nil || !slices.Contains(strings.Fields(string(out)), "net/http") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	for _, pkg := range strings.Fields(string(out)) {
		if within(pkg, "github.com/nats-io") || within(pkg, "github.com/alecthomas/kong") {
			t.Errorf("server links %s", pkg)
		}
	}
}
