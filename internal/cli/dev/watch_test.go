package dev

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tactus-netcode/tactus/internal/tests/await"
)

func TestEachWayOfSavingIsNoticed(t *testing.T) {
	root := tempDir(t)
	elsewhere := tempDir(t)
	write(t, root, "a.go", "")
	write(t, root, "node_modules/x/a.go", "")
	write(t, root, ".git/a.go", "")
	w, err := watch(root, &console{out: io.Discard})
	must(t, err)
	defer w.close()
	if watched := w.events.WatchList(); !slices.Equal(watched, []string{root}) {
		t.Errorf("watching %v", watched)
	}
	noticed := func(what string) {
		t.Helper()
		await.Until(t, what, func() bool { return len(w.changed) > 0 })
		<-w.changed
	}

	write(t, root, "a.go", "in place")
	noticed("a write in place")
	for range 2 {
		write(t, root, "a.go.tmp", "atomic")
		must(t, os.Rename(filepath.Join(root, "a.go.tmp"), filepath.Join(root, "a.go")))
		noticed("a rename over the file")
	}
	write(t, elsewhere, "new/deep/b.go", "")
	must(t, os.Rename(filepath.Join(elsewhere, "new"), filepath.Join(root, "new")))
	noticed("a folder that arrives full")
	write(t, root, "new/deep/b.go", "edited")
	noticed("a write in that folder")
	must(t, os.Rename(filepath.Join(root, "new"), filepath.Join(root, "renamed")))
	noticed("a folder that is renamed")
	write(t, root, "renamed/deep/b.go", "edited again")
	noticed("a write in the renamed folder")
	must(t, os.Remove(filepath.Join(root, "a.go")))
	noticed("a removal")
	w.follow(sources{dirs: []string{elsewhere}})
	write(t, elsewhere, "c.go", "")
	noticed("a write in a package outside the game")
}

func TestOnlySourcesCallForABuild(t *testing.T) {
	root := tempDir(t)
	w, err := watch(root, &console{out: io.Discard})
	must(t, err)
	defer w.close()
	w.ignore(filepath.Join(root, "steps.gen.go"))
	w.follow(sources{embeds: []embedPattern{{root, "levels"}, {root, "*.toml"}}})
	for name, want := range map[string]bool{
		"a.go": true, "game/a.go": true, "go.mod": true, "levels/one/map.json": true, "rules.toml": true,
		"steps.gen.go": false, "a_test.go": false, ".#a.go": false, "a.go~": false, ".a.go.swp": false,
		"saves.db": false, "web/src/game.gen.ts": false, "game/rules.toml": false,
	} {
		if got := w.isSource(filepath.Join(root, name)); got != want {
			t.Errorf("%s is a source: %v", name, got)
		}
	}
}
