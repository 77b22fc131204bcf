// Package golden holds a test's output to a file, such as the vectors that TypeScript must reproduce.
package golden

import (
	"bytes"
	"flag"
	"os"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the files that tests compare their output with")

// Check fails the test unless the file holds exactly got. With -update it writes the file.
func Check(t testing.TB, path string, got []byte) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, got, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(got, want) {
		at := 0
		for at < min(len(got), len(want)) && got[at] == want[at] {
			at++
		}
		t.Errorf("%s differs on line %d: got %.80q, want %.80q; if that is meant, run with -update",
			path, 1+bytes.Count(got[:at], []byte("\n")), got[at:], want[at:])
	}
}
