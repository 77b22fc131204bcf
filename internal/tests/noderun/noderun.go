// Package noderun checks and runs generated TypeScript, with the tools that are installed in the folder web.
package noderun

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Root returns the repository's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Folder writes files, given by name, to a folder in which "tactus-netcode" is the client's source.
func Folder(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	config, _ := json.Marshal(map[string]any{"compilerOptions": map[string]any{
		"strict": true, "noUnusedLocals": true, "noUnusedParameters": true, "verbatimModuleSyntax": true,
		"target": "es2022", "lib": []string{"es2023", "dom", "dom.iterable"}, "module": "preserve", "types": []string{},
		"noEmit": true, "allowImportingTsExtensions": true, "skipLibCheck": true,
		"paths": map[string][]string{"tactus-netcode": {filepath.Join(Root(), "web", "src", "index.ts")}},
	}})
	write(t, filepath.Join(dir, "tsconfig.json"), string(config))
	for name, text := range files {
		write(t, filepath.Join(dir, name), text)
	}
	return dir
}

// Check fails the test unless the TypeScript in a folder compiles strictly, with nothing unused.
func Check(t testing.TB, dir string) {
	t.Helper()
	Output(t, dir, tool("tsc"), "-p", ".")
}

// Run runs a file of a folder in Node, and returns what it printed.
func Run(t testing.TB, dir, entry string) string {
	t.Helper()
	Output(t, dir, tool("esbuild"), entry, "--bundle", "--format=esm", "--platform=node", "--sourcemap", "--log-level=error", "--outfile=run.mjs")
	return Output(t, dir, "node", "--enable-source-maps", "run.mjs")
}

// Output runs a command in a folder, and returns what it printed. It fails the test if the command fails.
func Output(t testing.TB, dir, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), name, args...)
	command.Dir = dir
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", filepath.Base(name), err, out, &stderr)
	}
	return string(out)
}

func tool(name string) string { return filepath.Join(Root(), "web", "node_modules", ".bin", name) }

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
