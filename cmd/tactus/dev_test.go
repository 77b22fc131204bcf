package main

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus/internal/cli/scaffold"
)

func TestNewAndDevSayWhatIsWrong(t *testing.T) {
	empty := t.TempDir()
	game := filepath.Join(t.TempDir(), "game")
	checkout, err := scaffold.FindCheckout("")
	if err != nil {
		t.Fatal(err)
	}
	if err := scaffold.Write(game, scaffold.Web, checkout); err != nil {
		t.Fatal(err)
	}
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()

	for _, test := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"new"}, 2, "<dir>"},
		{[]string{"new", " "}, 1, "name is empty"},
		{[]string{"new", empty, "--client", "unity"}, 2, "want web or ebitengine"},
		{[]string{"new", empty, "--tactus", game}, 1, "not a checkout"},
		{[]string{"new", game}, 1, "nothing was written"},
		{[]string{"dev", empty}, 1, "tactus new"},
		{[]string{"dev", game, "--link", "dialup"}, 2, "mobile"},
		{[]string{"dev", game, "--windows", "1000"}, 2, "--windows"},
		{[]string{"dev", game, "--addr", taken.Addr().String()}, 1, "--addr"},
	} {
		var stdout, stderr strings.Builder
		status := run(t.Context(), test.args, &stdout, &stderr)
		if status != test.status || !strings.Contains(stderr.String(), test.want) {
			t.Errorf("tactus %q: status %d, out %q, err %q", test.args, status, &stdout, &stderr)
		}
	}
	if left, _ := os.ReadDir(empty); len(left) > 0 {
		t.Errorf("a command that failed wrote %v", left)
	}
}

func TestTheFolderIsShownAsAShellTakesIt(t *testing.T) {
	for typed, want := range map[string]string{"../pong": "../pong", "Ada's game": `'/a/Ada'\''s game'`, "-x": "'/a/-x'"} {
		if got := shellWord(typed, "/a/"+typed); got != want {
			t.Errorf("%q is shown as %s, want %s", typed, got, want)
		}
	}
}
