package dev

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// A Generator translates the Go package in dir, for a TypeScript module at out. It writes nothing, and returns the
// files by their absolute paths.
type Generator func(ctx context.Context, dir, out string) (map[string][]byte, error)

// A build is a game's programs and its page's generated files, all from one version of the source.
type build struct {
	dir            string // holds the programs
	server, window string
	// pageFiles are held back until this build's server runs, so that no page gets a step which no server has.
	pageFiles map[string][]byte
	digest    string // of all of the above
}

// A builder makes the builds of a project, each in a folder of its own under temp.
type builder struct {
	project  project
	generate Generator
	temp     string
	// willWrite is told of each source file before the builder writes it.
	willWrite func(path string)
}

func (b builder) build(ctx context.Context) (*build, error) {
	pageFiles, err := b.translate(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(b.temp, "")
	if err != nil {
		return nil, err
	}
	result := &build{dir: dir, pageFiles: pageFiles}
	for _, path := range slices.Sorted(maps.Keys(pageFiles)) {
		result.addToDigest(pageFiles[path])
	}
	result.server, err = result.compile(ctx, b.project.root, "server", b.project.root)
	if err == nil && b.project.window != "" {
		result.window, err = result.compile(ctx, b.project.root, "window", b.project.window)
	}
	if err != nil {
		result.remove()
		return nil, err
	}
	return result, nil
}

// translate writes the generated Go, which the server needs, and returns the rest.
func (b builder) translate(ctx context.Context) (pageFiles map[string][]byte, err error) {
	if b.project.module == "" {
		return nil, nil
	}
	files, err := b.generate(ctx, b.project.steps, b.project.module)
	if err != nil {
		return nil, err
	}
	pageFiles = map[string][]byte{}
	for path, text := range files {
		if filepath.Ext(path) != ".go" {
			pageFiles[path] = text
			continue
		}
		b.willWrite(path)
		if old, _ := os.ReadFile(path); bytes.Equal(old, text) {
			continue
		}
		if err := replaceFile(path, text); err != nil {
			return nil, err
		}
	}
	return pageFiles, nil
}

// compile builds the main package in the folder pkg, and returns the program's path.
func (b *build) compile(ctx context.Context, root, name, pkg string) (string, error) {
	// Windows needs the suffix, and no other system minds it.
	program := filepath.Join(b.dir, name+".exe")
	// As with `go run`, linking is quicker without the debugger's tables.
	if _, err := runTool(ctx, root, "go", "build", "-buildvcs=false", "-ldflags=-w", "-o", program, pkg); err != nil {
		return "", err
	}
	content, err := os.ReadFile(program)
	b.addToDigest(content)
	return program, err
}

func (b *build) addToDigest(content []byte) { b.digest += fmt.Sprintf("%x", sha256.Sum256(content)) }

// publish writes the page's files, changed or not. Vite then reloads each open page, which also brings back one that
// had given up on the server.
func (b *build) publish() error {
	// A source map goes before its module, whose name sorts first.
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(b.pageFiles))) {
		if err := replaceFile(path, b.pageFiles[path]); err != nil {
			return err
		}
	}
	return nil
}

func (b *build) remove() {
	if b != nil {
		// What is left goes with the temporary folder.
		_ = os.RemoveAll(b.dir)
	}
}

// replaceFile never shows a reader half of the text.
func replaceFile(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	next := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".next")
	if err := os.WriteFile(next, text, 0o644); err != nil {
		return err
	}
	return os.Rename(next, path)
}
