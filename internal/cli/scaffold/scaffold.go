// Package scaffold writes a new game from templates, for `tactus new`.
package scaffold

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
)

// A game is the folder common, and the folder of its client. Each file ends in .tmpl, so that no tool takes it for part
// of this module.
//
//go:embed all:templates
var templates embed.FS

// A Client is the kind of program that players run.
type Client string

// The clients.
const (
	Web        Client = "web"
	Ebitengine Client = "ebitengine"
)

// values are what a template may use.
type values struct {
	Title    string // the folder's name, as typed
	Name     string
	Module   string
	Checkout string
	Web      bool
}

// Write makes a game in dir, which takes Tactus from a checkout. If anything of the game's is there already, it
// writes nothing.
func Write(dir string, client Client, checkout string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	title := filepath.Base(dir)
	name := nameOf(title)
	files, err := render(client, values{
		Title: title, Name: name, Module: "example.com/" + name, Checkout: filepath.ToSlash(checkout), Web: client == Web,
	})
	if err != nil {
		return err
	}
	// The game then builds with the very code that the checkout was tested with.
	files["go.sum"], err = os.ReadFile(filepath.Join(checkout, "go.sum"))
	if err != nil {
		return err
	}
	if err := checkVacant(dir, files); err != nil {
		return err
	}
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, text, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// render returns the game's files by their slash-separated paths.
func render(client Client, v values) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, folder := range []string{"templates/common", "templates/" + string(client)} {
		err := fs.WalkDir(templates, folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			t, err := template.New(entry.Name()).Funcs(template.FuncMap{"json": quoteJSON}).ParseFS(templates, path)
			if err != nil {
				return err
			}
			var text bytes.Buffer
			if err := t.Execute(&text, v); err != nil {
				return err
			}
			files[strings.TrimSuffix(strings.TrimPrefix(path, folder+"/"), ".tmpl")] = text.Bytes()
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func quoteJSON(text string) (string, error) {
	quoted, err := json.Marshal(text)
	return string(quoted), err
}

// checkVacant looks at the top level only, so that the game's files are never mixed into another's folder.
func checkVacant(dir string, files map[string][]byte) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file: choose another name", dir)
	}
	taken := map[string]bool{}
	for name := range files {
		top, _, _ := strings.Cut(name, "/")
		_, err := os.Lstat(filepath.Join(dir, top))
		if err == nil {
			taken[top] = true
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if len(taken) > 0 {
		names := strings.Join(slices.Sorted(maps.Keys(taken)), ", ")
		return fmt.Errorf("%s already has %s, so nothing was written: choose another folder", dir, names)
	}
	return nil
}
