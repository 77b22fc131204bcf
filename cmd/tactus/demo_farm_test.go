package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/examples/farm"
)

func TestTheFarmKeepsItsSavesAndNeverReplacesADamagedFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	file := filepath.Join(dir, "farm.db")
	refused := func(t *testing.T, cause string, flags ...string) {
		t.Helper()
		var stdout, stderr strings.Builder
		status := run(t.Context(), append([]string{"demo", "--addr=127.0.0.1:0"}, flags...), &stdout, &stderr)
		if status == 0 || !strings.Contains(stderr.String(), cause) {
			t.Errorf("%q: status %d and %q, want a line about %q", flags, status, &stderr, cause)
		}
	}
	t.Run("running", func(t *testing.T) {
		url := startDemo(t, "--game=Farm", "--data", dir)
		awaitPage(t, url, "Tactus farm")
		c, err := client.Dial(t.Context(), url, farm.Game, client.Options{Token: "ada"})
		if err != nil {
			t.Fatal(err)
		}
		c.Close()
		refused(t, "in use", "--game=farm", "--data", dir)
	})
	runSave(t, 0, "sound: 2 of 2", file, "--verify")

	if err := os.Truncate(file, 0); err != nil {
		t.Fatal(err)
	}
	refused(t, file+".copy", "--game=farm", "--data", dir)
	refused(t, "not arena, football, horde or farm", "--game=chess")
	refused(t, "--game farm", "--data", dir)
}
