package dev

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus/internal/generate/output"
)

const serverSource = "package main\nimport \"github.com/tactus-netcode/tactus/server\"\n"

func TestTheGameIsFoundFromItsSubfolders(t *testing.T) {
	root := tempDir(t)
	write(t, root, "main.go", serverSource+"this does not compile")
	write(t, root, "window/main.go", "package main")
	write(t, root, "web/package.json", "{}")
	want := project{root: root, page: filepath.Join(root, "web"), window: filepath.Join(root, "window")}
	for _, dir := range []string{".", "window", "web"} {
		if got, err := findProject(filepath.Join(root, dir)); !reflect.DeepEqual(got, want) {
			t.Errorf("from %s: %+v, %v", dir, got, err)
		}
	}

	write(t, root, "other/go.mod", "module other")
	if _, err := findProject(filepath.Join(root, "other")); err == nil || !strings.Contains(err.Error(), "tactus new") {
		t.Errorf("from another module: %v", err)
	}
}

func TestTheGenerateLineSaysWhatIsTranslated(t *testing.T) {
	root := tempDir(t)
	at := func(name string) string { return filepath.Join(root, name) }
	for line, want := range map[string]output.Options{
		"go tool tactus generate game --out web/a.ts":                {Dir: at("game"), Out: at("web/a.ts")},
		"tactus generate --out=a.ts\r":                               {Dir: root, Out: at("a.ts")},
		`go run example.com/tactus@v1 generate -o "a b.ts" x`:        {Dir: at("x"), Out: at("a b.ts")},
		"tactus generate --game pong --tags=a,b -tags c x -out a.ts": {Dir: at("x"), Out: at("a.ts"), Game: "pong", Tags: []string{"a", "b", "c"}},
	} {
		write(t, root, "main.go", serverSource+"//go:generate "+line+"\n")
		if p, err := findProject(root); err != nil || !reflect.DeepEqual(p.generate, want) {
			t.Errorf("%s: %+v, %v", line, p.generate, err)
		}
	}
	write(t, root, "main.go", serverSource+"//go:generate tactus generate game\n")
	if _, err := findProject(root); err == nil || !strings.Contains(err.Error(), "--out") {
		t.Errorf("with no --out: %v", err)
	}
}
