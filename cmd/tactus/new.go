package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tactus-netcode/tactus/internal/cli/dev"
	"github.com/tactus-netcode/tactus/internal/cli/scaffold"
)

func init() {
	register[newCommand]("new", "Start a game: a server, a client, a test and a README.")
}

type newCommand struct {
	Dir    string `arg:"" help:"The folder for the game, which is made if need be. Its name becomes the game's."`
	Client string `default:"web" placeholder:"KIND" help:"What players run: web, a page built by Vite, or ebitengine, a window. The default is ${default}."`
	Tactus string `type:"path" placeholder:"DIR" help:"The checkout of Tactus that the game uses. The default is the one that this command was built from, or is run in."`
}

// Validate is called by the parser, so that a bad value is a usage error.
func (n *newCommand) Validate() error {
	switch strings.ToLower(strings.TrimSpace(n.Client)) {
	case "web":
		n.Client = string(scaffold.Web)
	case "ebitengine", "ebiten":
		n.Client = string(scaffold.Ebitengine)
	default:
		return fmt.Errorf("--client is %q: want web or ebitengine", n.Client)
	}
	return nil
}

func (n *newCommand) Run(ctx context.Context, cli *kong.Context) error {
	if strings.TrimSpace(n.Dir) == "" {
		return errors.New("the folder's name is empty: for the current one, give a dot")
	}
	checkout, err := scaffold.FindCheckout(n.Tactus)
	if err != nil {
		return err
	}
	dir := kong.ExpandPath(n.Dir)
	client := scaffold.Client(n.Client)
	if err := scaffold.Write(dir, client, checkout); err != nil {
		return err
	}
	fmt.Fprintf(cli.Stdout, "Wrote a game in %s, with Tactus from %s. Fetching what it needs.\n", dir, checkout)

	tidy := exec.CommandContext(ctx, "go", "mod", "tidy")
	tidy.Dir = dir
	if out, err := tidy.CombinedOutput(); err != nil {
		return fmt.Errorf("the game is written, but `go mod tidy` failed, so run that in its folder: %w\n%s", err, out)
	}
	if client == scaffold.Web {
		if err := dev.PrepareClient(ctx, filepath.Join(checkout, "web")); err != nil {
			return fmt.Errorf("the game is written, but its page needs Node, and `go tool tactus dev` will try this again: %w", err)
		}
	}

	fmt.Fprint(cli.Stdout, "\nTo play it:\n\n")
	if dir != kong.ExpandPath(".") {
		fmt.Fprintf(cli.Stdout, "  cd %s\n", shellWord(n.Dir, dir))
	}
	fmt.Fprintln(cli.Stdout, "  go tool tactus dev")
	return nil
}

var plainPath = regexp.MustCompile(`^[\w./][\w./-]*$`)

// shellWord returns a folder as it was typed if a shell takes that as it is, and otherwise its whole path in quotes.
func shellWord(typed, whole string) string {
	if plainPath.MatchString(typed) {
		return typed
	}
	return "'" + strings.ReplaceAll(whole, "'", `'\''`) + "'"
}
