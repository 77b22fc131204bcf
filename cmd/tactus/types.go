package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"github.com/tactus-netcode/tactus/internal/generate"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/wire"
)

func init() { register[typesCommand]("types", "Print a running game's TypeScript types.") }

type typesCommand struct {
	URL string `arg:"" help:"The game's URL."`
	Out string `short:"o" placeholder:"FILE" help:"Write to this file instead. If anything fails, it is left as it was."`
}

func (c *typesCommand) Run(ctx context.Context, k *kong.Context) error {
	game, err := transport.ParseURL(c.URL)
	if err != nil {
		return err
	}
	source := game.JoinPath("tactus/schema")
	source.RawQuery = ""
	schema, err := fetchSchema(ctx, source.String())
	if err != nil {
		return err
	}
	types, err := generate.Generate(schema)
	if err != nil {
		return fmt.Errorf("no Tactus game at %s: %w", source.Redacted(), err)
	}
	if c.Out != "" {
		return os.WriteFile(c.Out, []byte(types), 0o666)
	}
	_, err = io.WriteString(k.Stdout, types)
	return err
}

func fetchSchema(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := (&http.Client{Timeout: 15 * time.Second}).Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("no Tactus game at %s: %s", request.URL.Redacted(), response.Status)
	}
	schema, err := io.ReadAll(io.LimitReader(response.Body, wire.MaxServerFrame))
	return string(schema), err
}
