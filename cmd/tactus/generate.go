package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tactus-netcode/tactus/internal/generate/output"
)

func init() {
	register[generateCommand]("generate", "Translate a game's types and steps from Go to TypeScript.")
}

type generateCommand struct {
	Dir   string   `arg:"" optional:"" default:"." help:"The folder of the game's Go package."`
	Out   string   `short:"o" required:"" placeholder:"FILE" help:"The module to write. Its source map goes beside it, and a small Go file in the game's package. If the translation fails, all are left as they were."`
	Check bool     `help:"Write nothing, and fail if the files are out of date."`
	Game  string   `placeholder:"NAME" help:"Which game, if the program declares several."`
	Tags  []string `placeholder:"TAG" help:"The build tags that the server is built with."`
}

func (c *generateCommand) Run(ctx context.Context, k *kong.Context) error {
	files, err := output.Generate(ctx, output.Options{Dir: c.Dir, Out: c.Out, Game: c.Game, Tags: c.Tags})
	switch {
	case err != nil && strings.Contains(err.Error(), "\n"):
		// Each line of a refusal or of the compiler's errors is a place for an editor to go to.
		fmt.Fprintln(k.Stderr, err)
		return errors.New("nothing was generated")
	case err != nil:
		return err
	case c.Check:
		return files.Check()
	}
	return files.Write()
}
