// Command tactus runs the demo, and has the tools that work with any Tactus game.
package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	kongcompletion "github.com/jotaen/kong-completion"
)

// commands has one entry for each subcommand, which its own file registers.
var commands []func() kong.Option

// register adds a subcommand, from an init function. C is a struct of flags with a method Run that returns an error.
// Run may take a context.Context, which ends on SIGINT or SIGTERM, and a *kong.Context, for its Stdout and Stderr.
func register[C any](name, help string) {
	commands = append(commands, func() kong.Option { return kong.DynamicCommand(name, help, "", new(C)) })
}

func init() {
	register[kongcompletion.Completion]("completion", "Set up tab completion in bash, zsh or fish.")
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run returns the exit status: 1 if the command failed, and 2 if it was not understood.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var flags struct {
		Version kong.VersionFlag `help:"Print the version."`
	}
	answered := false // by --help or --version
	options := []kong.Option{
		kong.Name("tactus"), kong.Description("Netcode for authoritative realtime games."),
		kong.Vars{"version": "tactus " + version()}, kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Writers(stdout, stderr), kong.Exit(func(int) { answered = true }), kong.BindTo(ctx, (*context.Context)(nil)),
	}
	for _, command := range commands {
		options = append(options, command())
	}
	fail := func(status int, err error) int {
		fmt.Fprintln(stderr, "tactus:", strings.ReplaceAll(err.Error(), "\n", "; "))
		return status
	}
	parser := kong.Must(&flags, options...)
	kongcompletion.Register(parser, kongcompletion.WithExitFunc(os.Exit))
	command, err := parser.Parse(asMeant(args))
	switch {
	case answered:
		return 0
	case err != nil:
		return fail(2, err)
	}
	if err := command.Run(); err != nil {
		return fail(1, err)
	}
	return 0
}

// goStyleFlag is a long flag with one dash.
var goStyleFlag = regexp.MustCompile(`^-[a-z][a-z-]+(=|$)`)

// asMeant rewrites what people type out of habit from the go command: help, version and -flag.
func asMeant(typed []string) []string {
	args := slices.Clone(typed)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if goStyleFlag.MatchString(args[i]) {
			args[i] = "-" + args[i]
		}
	}
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "help" || args[0] == "version":
		return append(args[1:], "--"+args[0])
	}
	return args
}

func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "(devel)"
	}
	return cmp.Or(info.Main.Version, "(devel)")
}
