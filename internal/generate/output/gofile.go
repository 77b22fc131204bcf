package output

import (
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/tactus-netcode/tactus/internal/generate/declared"
	"github.com/tactus-netcode/tactus/internal/generate/source"
	"github.com/tactus-netcode/tactus/internal/state"
)

const goTemplate = generatedMark + ` generate. DO NOT EDIT.

package %s

import %q

// The server tells each client which steps it was built with, so that one with other steps knows that it is out of date.
func init() { tactus.RegisterSteps(%q, %q) }
`

var unfitForFileName = regexp.MustCompile(`[^\pL\pN_-]+`)

// goFile returns the Go that gives a game the hash of its steps. Its name has the game's, since a package may have several.
func goFile(program *source.Program, game *declared.Game, stepsHash string) (path string, text []byte) {
	pkg := game.Package
	if !pkg.Local {
		// Another module's folder is not ours to write in.
		pkg = program.Root
	}
	name := "steps." + unfitForFileName.ReplaceAllString(game.Name, "-") + ".gen.go"
	return filepath.Join(pkg.Dir, name), fmt.Appendf(nil, goTemplate, pkg.Types.Name(), source.Tactus, state.Hash(game.Schema), stepsHash)
}
