package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/server"
)

func TestCommandLine(t *testing.T) {
	game := tactus.NewGame("pond")
	tactus.NewKind[struct{ Quacks int }](game, "duck")
	srv, err := server.New(tactus.Rules{Game: game, Open: tactus.OnJoin(nil)}, server.Options{})
	if err != nil {
		t.Fatal(err)
	}
	pond, site := httptest.NewServer(srv), httptest.NewServer(http.NotFoundHandler())
	defer pond.Close()
	defer site.Close()

	for _, test := range []struct {
		args   string
		status int
		want   string
	}{
		{"", 0, "types"},
		{"--version", 0, "tactus "},
		{"version", 0, "tactus "},
		{"help", 0, "types"},
		{"help types", 0, "--out"},
		{"sim -link lan -duration=6s -skew -50 -json", 0, "view_delay_ms"},
		{"demo --addr localhost", 2, "want HOST:PORT"},
		{"demo --addr https://localhost:8080", 2, "want HOST:PORT"},
		{"completion bash --code", 0, "complete "},
		{"types --help", 0, "--out"},
		{"types " + pond.URL + "/pond/?link=wifi", 0, "quacks: number"},
		{"types " + site.URL, 1, "no Tactus game"},
		{"types", 2, "<url>"},
		{"types x --colour", 2, "--colour"},
		{"tpyes", 2, "tpyes"},
	} {
		var stdout, stderr strings.Builder
		status := run(t.Context(), strings.Fields(test.args), &stdout, &stderr)
		said, silent := stdout.String(), stderr.String()
		if test.status != 0 {
			said, silent = silent, said
		}
		if status != test.status || !strings.Contains(said, test.want) || silent != "" || status != 0 && strings.Count(said, "\n") != 1 {
			t.Errorf("tactus %s: status %d, out %q, err %q", test.args, status, &stdout, &stderr)
		}
	}
}
