//go:build linux || darwin

package filestore

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/store"
)

const childPath = "FILESTORE_TEST_CHILD"

// child runs the calling test again in another process, which finds the store's path in its environment.
func child(t *testing.T, path string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), childPath+"="+path)
	return cmd
}

func TestKilledProcessKeepsEachAcknowledgedCommit(t *testing.T) {
	value := func(r store.Revision) []byte { return []byte(strings.Repeat(fmt.Sprint(r, ","), 3000)) }
	if path := os.Getenv(childPath); path != "" {
		s := open(t, path, Options{CopyEvery: time.Millisecond})
		start, err := s.Load(t.Context(), "zone/a")
		must(t, err)
		for r := start.Revision; r < start.Revision+1000; r++ {
			must(t, s.Commit(t.Context(), store.NewCommit(
				store.Write{Key: "zone/a", Value: value(r + 1), Expect: r},
				store.Write{Key: "profile/ada", Value: value(r + 1), Expect: r})))
			fmt.Println(r + 1)
		}
		_, _ = os.Stdin.Read(make([]byte, 1)) // holds the file until killed
		return
	}
	path := newPath(t)
	for round := range 8 {
		cmd := child(t, path)
		_, err1 := cmd.StdinPipe()
		out, err2 := cmd.StdoutPipe()
		must(t, errors.Join(err1, err2, cmd.Start()))
		var acknowledged store.Revision
		for lines, n := bufio.NewScanner(out), 0; lines.Scan(); n++ {
			if _, err := fmt.Sscan(lines.Text(), &acknowledged); err != nil {
				t.Fatalf("the child said %q", lines.Text())
			}
			if n != 3*round {
				continue
			}
			if _, err := Open(path, Options{}); !errors.Is(err, ErrLocked) || !strings.Contains(err.Error(), path) {
				t.Errorf("a second process got %v", err)
			}
			must(t, cmd.Process.Kill())
		}
		_ = cmd.Wait()

		s := open(t, path, Options{ReadOnly: true})
		zone, err1 := s.Load(t.Context(), "zone/a")
		profile, err2 := s.Load(t.Context(), "profile/ada")
		must(t, errors.Join(err1, err2, s.Close()))
		want := string(value(zone.Revision))
		if zone.Revision < max(acknowledged, 1) || string(zone.Value) != want || string(profile.Value) != want {
			t.Fatalf("round %d: acknowledged %d, zone at %d, profile at %d", round, acknowledged, zone.Revision, profile.Revision)
		}
		if s.hasCopy() {
			_, err := verifyFile(s.copyPath())
			must(t, err)
		}
	}
}

// A limit on file size stands in for a full disk: both fail the write that makes the file grow.
func TestFullDiskKeepsTheLastGoodValue(t *testing.T) {
	path := os.Getenv(childPath)
	if path == "" {
		if out, err := child(t, newPath(t)).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return
	}
	var free syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &free))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &free)) }()
	limit := func(size uint64) {
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: free.Max}))
	}
	wantFull := func(err error) {
		t.Helper()
		if text := fmt.Sprint(err); errors.Is(err, ErrDamaged) || !strings.Contains(text, syscall.EFBIG.Error()) || !strings.Contains(text, path) {
			t.Fatalf("got %v, want the cause and the file", err)
		}
	}

	limit(pageSize)
	_, err := Open(path, Options{})
	wantFull(err)

	limit(256 << 10)
	s := open(t, path, Options{})
	must(t, put(s, "zone/a", "good"))
	large := store.NewCommit(store.Write{Key: "zone/a", Value: make([]byte, 1<<20), Expect: 1})
	wantFull(s.Commit(t.Context(), large))
	must(t, s.Close())
	if got := valueIn(t, path, "zone/a"); got != "good" {
		t.Fatalf("the store holds %.20q", got)
	}

	s = open(t, path, Options{})
	wantFull(s.Commit(t.Context(), large))
	limit(free.Cur)
	must(t, errors.Join(s.Commit(t.Context(), large), s.Close()))
	if got := valueIn(t, path, "zone/a"); len(got) != 1<<20 {
		t.Errorf("with room again, the store holds %.20q", got)
	}
}
