package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/internal/cli/load"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/server"
)

// loadTarget serves a game that the load generator has no types for. stirred notes the zones that got an input.
func loadTarget(t *testing.T, maxPlayers int) (url string, stirred *sync.Map) {
	type Duck struct{ Zone string }
	type Paddle struct {
		Stroke int `tactus:"min=3,max=9"`
	}
	game, stirred := tactus.NewGame("pond"), new(sync.Map)
	ducks := tactus.NewKind[Duck](game, "duck")
	paddle := tactus.NewInput(game, "paddle", ducks, func(_ *tactus.Step, d *Duck, in Paddle) {
		if in.Stroke > 3 {
			stirred.Store(d.Zone, true)
		}
	})
	join := func(z *tactus.Zone, p *tactus.Player) error {
		paddle.Control(p, ducks.Spawn(z, Duck{Zone: z.Name()}))
		return nil
	}
	rules := tactus.Rules{Game: game, Open: tactus.OnJoin(join), Settings: tactus.Settings{MaxPlayers: maxPlayers}}
	srv, err := server.New(rules, server.Options{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	site := httptest.NewServer(srv)
	t.Cleanup(site.Close)
	return site.URL, stirred
}

func runLoad(t *testing.T, args string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(t.Context(), strings.Fields("load "+args), &out, &errs)
	return status, out.String(), errs.String()
}

func TestLoadPlaysAnyGame(t *testing.T) {
	url, stirred := loadTarget(t, 3)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var stdout strings.Builder
	progress, stderr := io.Pipe()
	status := make(chan int, 1)
	go func() {
		args := "load " + url + " --clients 6 --zones 2 --transport WebSocket --json --duration 2m"
		status <- run(ctx, strings.Fields(args), &stdout, stderr)
		stderr.Close()
	}()
	measuring := false
	for lines := bufio.NewScanner(progress); !measuring && lines.Scan(); {
		t.Log(lines.Text())
		measuring = strings.Contains(lines.Text(), "6 playing")
	}
	if !measuring {
		t.Fatalf("it ended with status %d before six clients played", <-status)
	}
	go func() { _, _ = io.Copy(io.Discard, progress) }()

	// Only the inputs that are sent while it measures count in the report.
	stirred.Clear()
	for _, zone := range []string{"load-0", "load-1"} {
		await.Until(t, "an input in "+zone, func() bool {
			_, ok := stirred.Load(zone)
			return ok
		})
	}
	interrupt()
	if got := <-status; got != 0 {
		t.Fatalf("status %d", got)
	}
	var r load.Report
	if err := json.Unmarshal([]byte(stdout.String()), &r); err != nil {
		t.Fatalf("%v in %s", err, &stdout)
	}
	if r.Joined != 6 || r.Transports["websocket"] != 6 || r.Entities != 3 || r.InputsPerSecond == 0 || r.BytesDownPerSecond == 0 {
		t.Errorf("%+v", r)
	}
}

func TestLoadStopsByItself(t *testing.T) {
	url, _ := loadTarget(t, 2)
	status, stdout, stderr := runLoad(t, url+" --clients 2 --duration 10ms")
	if status != 0 || !strings.Contains(stdout, "2 of 2") {
		t.Errorf("status %d\n%s\n%s", status, stdout, stderr)
	}
}

func TestLoadSaysWhyClientsDidNotJoin(t *testing.T) {
	url, _ := loadTarget(t, 2)
	status, stdout, stderr := runLoad(t, url+" --clients 5 --duration 10ms")
	if status != 1 || !strings.Contains(stdout, "3: \"the zone is full") || !strings.Contains(stderr, "only 2 of 5") {
		t.Errorf("status %d\n%s\n%s", status, stdout, stderr)
	}
	for args, want := range map[string]string{
		"--clients 0": "0 clients", "--clients 20001": "20000", "--clients 2 --zones 3": "3 zones",
		"--duration 0s": "duration", "--duration 25h": "24h", "--transport pigeon": "pigeon",
	} {
		if status, stdout, stderr := runLoad(t, url+" "+args); status != 1 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d\n%s\n%s", args, status, stdout, stderr)
		}
	}
}
