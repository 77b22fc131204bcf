package dev

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tactus-netcode/tactus/internal/generate/output"
)

// A Generator is [output.Generate], or a test's stand-in for it.
type Generator func(context.Context, output.Options) (*output.Files, error)

// A build is a game's programs and its page's generated files, all from one version of the source.
type build struct {
	dir            string // holds the programs
	server, window string
	// generated is held back until this build's server runs, so that no page gets a step which no server has. It is nil
	// for a game that is not translated.
	generated *output.Files
	digest    string // of all of the above
}

// A builder makes the builds of a project, each in a folder of its own under temp.
type builder struct {
	project  project
	generate Generator
	temp     string
}

func (b builder) build(ctx context.Context) (*build, error) {
	result := new(build)
	var err error
	if b.project.generate.Out != "" {
		result.generated, err = b.translate(ctx)
		if err != nil {
			return nil, err
		}
		result.addToDigest(result.generated.Module)
		result.addToDigest(result.generated.Map)
	}
	result.dir, err = os.MkdirTemp(b.temp, "")
	if err != nil {
		return nil, err
	}
	result.server, err = result.compile(ctx, b.project, "server", b.project.root)
	if err == nil && b.project.window != "" {
		result.window, err = result.compile(ctx, b.project, "window", b.project.window)
	}
	if err != nil {
		result.remove()
		return nil, err
	}
	return result, nil
}

// translate writes the generated Go, which gives the server the hash of its steps. It leaves the page as it is.
func (b builder) translate(ctx context.Context) (*output.Files, error) {
	files, err := b.generate(ctx, b.project.generate)
	if err != nil {
		return nil, err
	}
	aside := *files
	aside.Path = filepath.Join(b.temp, filepath.Base(files.Path))
	return files, aside.Write()
}

// compile builds the main package in the folder pkg, and returns the program's path.
func (b *build) compile(ctx context.Context, p project, name, pkg string) (string, error) {
	// Windows needs the suffix, and no other system minds it.
	program := filepath.Join(b.dir, name+".exe")
	// As with `go run`, linking is quicker without the debugger's tables.
	if _, err := runTool(ctx, p.root, "go", p.goCommand("build", "-ldflags=-w", "-o", program, pkg)...); err != nil {
		return "", err
	}
	content, err := os.ReadFile(program)
	b.addToDigest(content)
	return program, err
}

func (b *build) addToDigest(content []byte) { b.digest += fmt.Sprintf("%x", sha256.Sum256(content)) }

// publish gives the page its module.
func (b *build) publish() error {
	if b.generated == nil {
		return nil
	}
	if err := b.generated.Write(); err != nil {
		return err
	}
	// Vite then reloads each open page even if the module is as it was, which brings back one that had given up.
	now := time.Now()
	return os.Chtimes(b.generated.Path, now, now)
}

func (b *build) remove() {
	if b != nil {
		// What is left goes with the temporary folder.
		_ = os.RemoveAll(b.dir)
	}
}
