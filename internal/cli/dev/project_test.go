package dev

import (
	"path/filepath"
	"strings"
	"testing"
)

const serverSource = "package main\nimport \"github.com/tactus-netcode/tactus/server\"\n"

func TestTheGameIsFoundFromItsSubfolders(t *testing.T) {
	root := tempDir(t)
	write(t, root, "main.go", serverSource+"this does not compile")
	write(t, root, "window/main.go", "package main")
	write(t, root, "web/package.json", "{}")
	want := project{root: root, page: filepath.Join(root, "web"), window: filepath.Join(root, "window")}
	for _, dir := range []string{".", "window", "web"} {
		if got, err := findProject(filepath.Join(root, dir)); got != want {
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
	for line, want := range map[string][2]string{
		"go tool tactus generate game --out web/a.ts":                                 {"game", "web/a.ts"},
		"tactus generate --out=a.ts\r":                                                {".", "a.ts"},
		`go run github.com/tactus-netcode/tactus/cmd/tactus generate -out "a b.ts" x`: {"x", "a b.ts"},
	} {
		write(t, root, "main.go", serverSource+"//go:generate "+line+"\n")
		p, err := findProject(root)
		if err != nil || p.steps != filepath.Join(root, want[0]) || p.module != filepath.Join(root, want[1]) {
			t.Errorf("%s: %+v, %v", line, p, err)
		}
	}
	write(t, root, "main.go", serverSource+"//go:generate tactus generate game\n")
	if _, err := findProject(root); err == nil || !strings.Contains(err.Error(), "--out") {
		t.Errorf("with no --out: %v", err)
	}
}
