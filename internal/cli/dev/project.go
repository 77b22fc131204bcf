package dev

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tactus-netcode/tactus/internal/generate/output"
)

// A project is where the parts of a game are. All paths are absolute, and empty for a part that the game lacks.
type project struct {
	root   string // the server's main package
	page   string // a Vite project
	window string // the main package of a native client

	generate output.Options // from the server's //go:generate line
}

var (
	mainPackage  = regexp.MustCompile(`(?m)^package main\b`)
	generateLine = regexp.MustCompile(`(?m)^//go:generate .*\btactus(?:@\S+)? generate\b(.*)$`)
	argument     = regexp.MustCompile(`"[^"]*"|[^\s"=]+`)
)

// findProject looks for the game in dir, and then in the folders above it as far as its module's.
func findProject(dir string) (project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return project{}, err
	}
	// Go and the watcher must agree on the names of files.
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return project{}, err
	}
	for root := dir; ; root = filepath.Dir(root) {
		source := sourceIn(root)
		if mainPackage.MatchString(source) && strings.Contains(source, `"github.com/tactus-netcode/tactus/server"`) {
			return readProject(root, source)
		}
		if exists(filepath.Join(root, "go.mod")) || root == filepath.Dir(root) {
			return project{}, fmt.Errorf("no game's server is in %s: run this where its main.go is, or start a game with `tactus new DIR`", dir)
		}
	}
}

func readProject(root, source string) (project, error) {
	p := project{root: root}
	if page := filepath.Join(root, "web"); exists(filepath.Join(page, "package.json")) {
		p.page = page
	}
	if window := filepath.Join(root, "window"); mainPackage.MatchString(sourceIn(window)) {
		p.window = window
	}
	line := generateLine.FindStringSubmatch(source)
	if line == nil {
		return p, nil
	}
	p.generate = readGenerateLine(root, line[1])
	if p.generate.Out == "" {
		return p, errors.New("the //go:generate line for `tactus generate` has no --out FILE")
	}
	return p, nil
}

// readGenerateLine reads the arguments of `tactus generate`, whose paths start at root.
func readGenerateLine(root, args string) output.Options {
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(root, path)
	}
	o := output.Options{Dir: root}
	flag := ""
	for _, arg := range argument.FindAllString(args, -1) {
		if strings.HasPrefix(arg, "-") {
			flag = strings.TrimLeft(arg, "-")
			continue
		}
		value := strings.Trim(arg, `"`)
		switch flag {
		case "out", "o":
			o.Out = absolute(value)
		case "game":
			o.Game = value
		case "tags":
			o.Tags = append(o.Tags, strings.Split(value, ",")...)
		default:
			o.Dir = absolute(value)
		}
		flag = ""
	}
	return o
}

// goCommand returns the arguments for a go command that sees the files which the translator sees.
func (p project) goCommand(verb string, args ...string) []string {
	flags := []string{verb, "-buildvcs=false"}
	if len(p.generate.Tags) > 0 {
		flags = append(flags, "-tags="+strings.Join(p.generate.Tags, ","))
	}
	return append(flags, args...)
}

// sourceIn returns the text of a folder's Go files, but for its tests. It is not parsed, since it may not compile yet.
func sourceIn(dir string) string {
	var source strings.Builder
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if isGoSource(entry.Name()) {
			text, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
			source.Write(text)
			source.WriteByte('\n')
		}
	}
	return source.String()
}

// isGoSource reports whether `go build` would read a file of this name.
func isGoSource(name string) bool {
	return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && name[0] != '.' && name[0] != '_'
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// within reports whether path is dir or lies below it. Nothing is within "".
func within(path, dir string) bool {
	return dir != "" && (path == dir || strings.HasPrefix(path, dir+string(filepath.Separator)))
}
