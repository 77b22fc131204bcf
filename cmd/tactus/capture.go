package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tactus-netcode/tactus/internal/host/capture"
	"github.com/tactus-netcode/tactus/internal/wire"
)

func init() { register[captureCommand]("capture", "Merge, filter and sum up packet captures.") }

type captureCommand struct {
	Paths     []string `arg:"" name:"file-or-dir" help:"Captures, or directories of them, as TACTUS_CAPTURE_DIR names."`
	Packet    []string `placeholder:"NAME" help:"Keep only these packets. Part of a name will do, such as snapshot."`
	Direction string   `placeholder:"in|out" help:"Keep only what was received, or sent."`
	Lines     bool     `help:"Print the lines, merged by time, in place of the summary."`
}

// Validate is called by the parser, so that a bad value is a usage error.
func (c *captureCommand) Validate() error {
	c.Direction = strings.ToLower(strings.TrimSpace(c.Direction))
	if !slices.Contains([]string{"", capture.In, capture.Out}, c.Direction) {
		return fmt.Errorf("--direction is %q: want in or out", c.Direction)
	}
	names := append(wire.PacketNames(), "unknown")
	for i, typed := range c.Packet {
		c.Packet[i] = strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(typed)))
		if !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, c.Packet[i]) }) {
			return fmt.Errorf("--packet: none is named %q: choose from %s", typed, strings.Join(names, ", "))
		}
	}
	c.Packet = slices.DeleteFunc(c.Packet, func(part string) bool { return part == "" })
	return nil
}

func (c *captureCommand) keeps(l capture.Line) bool {
	return (c.Direction == "" || l.Direction == c.Direction) &&
		(len(c.Packet) == 0 || slices.ContainsFunc(c.Packet, func(part string) bool { return strings.Contains(l.Packet, part) }))
}

func (c *captureCommand) Run(ctx context.Context, cli *kong.Context) error {
	files, err := capture.Files(c.Paths)
	if err != nil {
		return err
	}
	var summary capture.Summary
	out := bufio.NewWriter(cli.Stdout)
	lines := json.NewEncoder(out)
	warn := func(text string) { fmt.Fprintln(cli.Stderr, "tactus:", text) }
	err = capture.Merge(files, warn, func(file int, l capture.Line) error {
		switch {
		case ctx.Err() != nil:
			return errors.New("interrupted")
		case !c.keeps(l):
			return nil
		case c.Lines:
			return lines.Encode(l)
		}
		return summary.Add(file, l)
	})
	if err == nil && !c.Lines {
		err = summary.Write(out)
	}
	return cmp.Or(err, out.Flush())
}
