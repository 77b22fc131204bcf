package dev

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// quietTime without another change ends a save, which may be several writes, or a formatter's after the editor's.
const quietTime = 60 * time.Millisecond

// A watcher says when something that the game is built from has changed. It watches folders, since an editor may save
// by renaming a new file over the old.
type watcher struct {
	// changed holds one notice for any number of changes.
	changed chan struct{}

	root    string
	events  *fsnotify.Watcher
	console *console
	done    chan struct{}

	mu      sync.Mutex
	embeds  []embedPattern
	ignored map[string]bool
}

func watch(root string, c *console) (*watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("watch %s: %w", root, err)
	}
	w := &watcher{
		changed: make(chan struct{}, 1), root: root, events: events, console: c, done: make(chan struct{}), ignored: map[string]bool{},
	}
	w.addTree(root)
	go w.run()
	return w, nil
}

func (w *watcher) close() {
	_ = w.events.Close()
	<-w.done
}

// ignore leaves out a file that the build itself writes.
func (w *watcher) ignore(path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ignored[path] = true
}

// follow adds what only Go can tell: the game's packages in other folders, and the files that they embed.
func (w *watcher) follow(s sources) {
	for _, dir := range s.dirs {
		w.add(dir)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.embeds = s.embeds
}

func (w *watcher) run() {
	defer close(w.done)
	var quiet <-chan time.Time
	for {
		select {
		case event, open := <-w.events.Events:
			if !open {
				return
			}
			if w.handle(event) {
				quiet = time.After(quietTime)
			}
		case _, open := <-w.events.Errors:
			if !open {
				return
			}
			// Events were lost, so anything may have changed.
			w.addTree(w.root)
			quiet = time.After(quietTime)
		case <-quiet:
			select {
			case w.changed <- struct{}{}:
			default:
			}
		}
	}
}

// handle reports whether an event calls for a build.
func (w *watcher) handle(event fsnotify.Event) bool {
	switch {
	case event.Has(fsnotify.Create):
		return w.addTree(event.Name)
	case event.Op == fsnotify.Chmod:
		return false
	default:
		return w.isSource(event.Name)
	}
}

// addTree watches the folders at and below a path, and reports whether any source is there. A new folder may be filled
// before it is watched.
func (w *watcher) addTree(top string) (hasSource bool) {
	// What cannot be read has gone again, or is nothing that Go could read.
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			hasSource = hasSource || w.isSource(path)
		case path != w.root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		default:
			w.add(path)
		}
		return nil
	})
	return hasSource
}

func (w *watcher) add(dir string) {
	if err := w.events.Add(dir); err != nil && exists(dir) {
		w.console.say("Saves in %s will go unnoticed: %v", dir, err)
	}
}

func (w *watcher) isSource(path string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	name := filepath.Base(path)
	switch {
	case w.ignored[path]:
		return false
	case isGoSource(name), name == "go.mod", name == "go.sum":
		return true
	}
	return slices.ContainsFunc(w.embeds, func(p embedPattern) bool { return p.matches(path) })
}
