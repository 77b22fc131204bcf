// Wiregen turns internal/wire/tactus.proto into the Go and TypeScript codecs, their tables of packets, and the tables
// of docs/protocol.md. It refuses an undeclared packet or time field, and a change that breaks older peers.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

const (
	protoDir       = "internal/wire"
	lockFile       = "internal/wire/tactus.lock"
	descriptorFile = "internal/wire/testdata/tactus.binpb"
	protocolPage   = "docs/protocol.md"
)

var sources = []string{
	"internal/wire/messages.gen.go",
	"internal/wire/codec.gen.go",
	"internal/wire/registry.gen.go",
	"web/src/wire/messages.ts",
	"web/src/wire/registry.ts",
}

func main() {
	root := flag.String("root", "..", "the repository's root")
	check := flag.Bool("check", false, "write nothing, and fail if a generated file is stale")
	flag.Parse()
	if err := run(*root, *check); err != nil {
		fmt.Fprintln(os.Stderr, "wiregen:", err)
		os.Exit(1)
	}
}

func run(root string, check bool) error {
	files, err := generate(root)
	if err != nil {
		return err
	}
	var failures []error
	for _, file := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(root, file)
		switch old, err := os.ReadFile(path); {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			failures = append(failures, err)
		case string(old) == files[file]:
		case check:
			failures = append(failures, fmt.Errorf("%s is stale: run make generate", file))
		default:
			failures = append(failures, os.WriteFile(path, []byte(files[file]), 0o644))
		}
	}
	return errors.Join(failures...)
}

// generate returns what each generated file should hold.
func generate(root string) (map[string]string, error) {
	p, err := load(filepath.Join(root, protoDir))
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, file := range sources {
		files[file], err = render(p, file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	files[descriptorFile], err = descriptor(p)
	if err != nil {
		return nil, err
	}
	updates := map[string]func(*protocol, string) (string, error){lockFile: relock, protocolPage: fillTables}
	for file, update := range updates {
		old, err := os.ReadFile(filepath.Join(root, file))
		if err != nil {
			return nil, err
		}
		files[file], err = update(p, string(old))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return files, nil
}
