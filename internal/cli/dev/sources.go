package dev

import (
	"bytes"
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
)

// sources are where the programs of a game come from, but for the standard library and downloaded modules.
type sources struct {
	dirs   []string
	embeds []embedPattern
}

// An embedPattern is one pattern of a //go:embed line, in the package at dir.
type embedPattern struct{ dir, glob string }

// matches reports whether the pattern names a file, or a folder above it.
func (p embedPattern) matches(path string) bool {
	rest, below := strings.CutPrefix(path, p.dir+string(filepath.Separator))
	for ; below && rest != "."; rest = filepath.Dir(rest) {
		if match, _ := filepath.Match(p.glob, rest); match {
			return true
		}
	}
	return false
}

// listSources asks Go, which answers for a game that does not compile too.
func listSources(ctx context.Context, p project) (sources, error) {
	args := p.goCommand("list", "-e", "-deps", "-json=Dir,Module,EmbedPatterns,EmbedFiles", p.root)
	if p.window != "" {
		args = append(args, p.window)
	}
	out, err := runTool(ctx, p.root, "go", args...)
	if err != nil {
		return sources{}, err
	}
	var s sources
	for list := json.NewDecoder(bytes.NewReader(out)); list.More(); {
		var pkg struct {
			Dir                       string
			EmbedPatterns, EmbedFiles []string
			Module                    struct {
				Main    bool
				Dir     string
				Replace *struct{ Version string }
			}
		}
		if err := list.Decode(&pkg); err != nil {
			return sources{}, err
		}
		if replaced := pkg.Module.Replace; !pkg.Module.Main && (replaced == nil || replaced.Version != "") {
			continue
		}
		s.dirs = append(s.dirs, pkg.Dir, pkg.Module.Dir)
		for _, file := range pkg.EmbedFiles {
			s.dirs = append(s.dirs, filepath.Dir(filepath.Join(pkg.Dir, file)))
		}
		for _, glob := range pkg.EmbedPatterns {
			glob = filepath.FromSlash(strings.TrimPrefix(glob, "all:"))
			// Vite serves the page, so the server's copy of it does not matter.
			if !within(filepath.Join(pkg.Dir, glob), p.page) {
				s.embeds = append(s.embeds, embedPattern{dir: pkg.Dir, glob: glob})
			}
		}
	}
	return s, nil
}
