package scaffold

import (
	"bytes"
	"encoding/json"
	"go/format"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ownCheckout(t *testing.T) string {
	t.Helper()
	checkout, err := FindCheckout("")
	must(t, err)
	return checkout
}

func TestAwkwardNamesLeaveEachFileWellFormed(t *testing.T) {
	const awkward = `Ada's "<b>" \ game`
	for _, client := range []Client{Web, Ebitengine} {
		files, err := render(client, values{Title: awkward, Name: "a", Module: "example.com/a", Checkout: "/" + awkward, Web: client == Web})
		must(t, err)
		for name, text := range files {
			switch filepath.Ext(name) {
			case ".go":
				if formatted, err := format.Source(text); err != nil || !bytes.Equal(formatted, text) {
					t.Errorf("%s is not as gofmt would write it (error: %v)", name, err)
				}
			case ".json":
				if !json.Valid(text) {
					t.Errorf("%s is not JSON:\n%s", name, text)
				}
			case ".html":
				if bytes.Contains(text, []byte("<b>")) {
					t.Errorf("%s takes the title for markup", name)
				}
			}
		}
	}
}

func TestNames(t *testing.T) {
	for folder, want := range map[string]string{
		"My Game": "my-game", "Ada's Café!": "adas-cafe", "space_race.2": "space-race-2", ".hidden": "hidden", "2048": "2048",
		"ゲーム": "game", "v2": "v2-game", "Vendor": "vendor-game", "AUX": "aux-game",
		strings.Repeat("a", maxName-1) + " b": strings.Repeat("a", maxName-1),
	} {
		if got := nameOf(folder); got != want {
			t.Errorf("%q is named %q, want %q", folder, got, want)
		}
	}
}

func TestTheCurrentFolderGivesItsName(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "Space Race")
	must(t, os.MkdirAll(filepath.Join(dir, ".git"), 0o755))
	t.Chdir(dir)
	must(t, Write(".", Web, ownCheckout(t)))
	mod, err := os.ReadFile("go.mod")
	if !bytes.HasPrefix(mod, []byte("module example.com/space-race\n")) {
		t.Errorf("go.mod is %q (error: %v)", mod, err)
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	for _, name := range []string{"README.md", "go.sum", ".gitignore", "web/other.html", "game"} {
		dir := t.TempDir()
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte("mine"), 0o644))

		err := Write(dir, Web, ownCheckout(t))
		top, _, _ := strings.Cut(name, "/")
		if err == nil || !strings.Contains(err.Error(), "already has "+top) {
			t.Errorf("with %s there: %v", name, err)
		}
		if err := Write(path, Web, ownCheckout(t)); err == nil || !strings.Contains(err.Error(), "is a file") {
			t.Errorf("into the file %s: %v", name, err)
		}
		entries, _ := os.ReadDir(dir)
		if text, _ := os.ReadFile(path); string(text) != "mine" || len(entries) != 1 {
			t.Errorf("with %s there: it holds %q, among %v", name, text, entries)
		}
	}
}

func TestFindingTheCheckout(t *testing.T) {
	checkout := ownCheckout(t)
	elsewhere := t.TempDir()
	cached := filepath.Join(elsewhere, "tactus@v0.1.0")
	must(t, os.MkdirAll(filepath.Join(cached, "web"), 0o755))
	must(t, os.WriteFile(filepath.Join(cached, "go.mod"), []byte("module github.com/tactus-netcode/tactus\n"), 0o644))
	must(t, os.WriteFile(filepath.Join(cached, "web/package.json"), nil, 0o644))

	if got, err := checkoutAround("", "example.com/a.go", cached, filepath.Join(checkout, "bench")); got != checkout {
		t.Errorf("from inside it: %q, %v", got, err)
	}
	if _, err := checkoutAround(cached, elsewhere); err == nil || !strings.Contains(err.Error(), "--tactus") {
		t.Errorf("with none around: %v", err)
	}
	if got, err := FindCheckout("../../../"); got != checkout {
		t.Errorf("named by a relative path: %q, %v", got, err)
	}
	if _, err := FindCheckout(elsewhere); err == nil || !strings.Contains(err.Error(), "is not a checkout") {
		t.Errorf("named wrongly: %v", err)
	}
}
