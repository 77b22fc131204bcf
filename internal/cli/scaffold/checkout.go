package scaffold

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

var ownModule = regexp.MustCompile(`(?m)^module github\.com/tactus-netcode/tactus\s*$`)

// FindCheckout returns the absolute path of a checkout of Tactus: the one that is named, if any. Otherwise it is the
// one that this program was built from, or else the one around the current folder or around this program.
func FindCheckout(named string) (string, error) {
	if named != "" {
		dir, err := filepath.Abs(named)
		if err == nil && !isCheckout(dir) {
			err = fmt.Errorf("%s is not a checkout of Tactus: name the folder with its go.mod and web/package.json", dir)
		}
		return dir, err
	}
	// Each of these is empty if it is not known.
	_, source, _, _ := runtime.Caller(0)
	current, _ := os.Getwd()
	program, _ := os.Executable()
	return checkoutAround(source, current, program)
}

// checkoutAround returns the first checkout that holds one of the paths.
func checkoutAround(paths ...string) (string, error) {
	for _, path := range paths {
		// With -trimpath the source's path is an import path, which names no folder.
		for dir := filepath.Clean(path); filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if isCheckout(dir) {
				return dir, nil
			}
		}
	}
	return "", errors.New("cannot find a checkout of Tactus, which a game needs while nothing is published: name one with --tactus DIR")
}

func isCheckout(dir string) bool {
	// The copy in Go's module cache is read-only, so npm cannot build the client there.
	if strings.HasPrefix(filepath.Base(dir), "tactus@v") {
		return false
	}
	mod, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil || !ownModule.Match(mod) {
		return false
	}
	_, err = os.Stat(filepath.Join(dir, "web", "package.json"))
	return err == nil
}
