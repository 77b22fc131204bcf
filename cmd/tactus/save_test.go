package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/internal/storekey"
	"github.com/tactus-netcode/tactus/internal/tests/crashtest"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/store"
	"github.com/tactus-netcode/tactus/store/filestore"
)

// savedGame returns an open store in which an account took three items in each of two commits.
func savedGame(t *testing.T, account string) (path string, s *filestore.Store) {
	path = filepath.Join(t.TempDir(), "saves.db")
	s, err := filestore.Open(path, filestore.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	w, err := netsim.New(crashtest.Rules(), netsim.Options{Store: s})
	if err != nil {
		t.Fatal(err)
	}
	c := w.JoinWith(account, netsim.Link{}, netsim.ClientOptions{Zone: crashtest.East})
	for range 2 {
		w.Run(time.Second)
		crashtest.Trades.Send(c.Replica(), crashtest.Trade{Take: 3, Durable: true}, nil)
	}
	w.Run(time.Second)
	return path, s
}

func scribble(t *testing.T, s store.Store, key string) {
	record, _ := s.Load(t.Context(), key)
	if err := s.Commit(t.Context(), store.NewCommit(store.Write{Key: key, Value: []byte("scribble"), Expect: record.Revision})); err != nil {
		t.Fatal(err)
	}
}

// runSave checks the exit status and that the output has the words, and returns what went to standard output.
func runSave(t *testing.T, status int, words string, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	got := run(t.Context(), append([]string{"save"}, args...), &stdout, &stderr)
	if all := stdout.String() + stderr.String(); got != status || !strings.Contains(all, words) {
		t.Errorf("save %q gave status %d, and should give %d with %q:\n%s", args, got, status, words, all)
	}
	return stdout.String()
}

func itemsInBag(t *testing.T, args ...string) int {
	t.Helper()
	var shown struct {
		Game struct {
			Shared struct{ Profile crashtest.Bag }
		}
	}
	if err := json.Unmarshal([]byte(runSave(t, 0, `"saved_at": "2030-01-01T`, args...)), &shown); err != nil {
		t.Fatal(err)
	}
	return len(shown.Game.Shared.Profile.Serials)
}

func TestSaveListsShowsAndRestores(t *testing.T) {
	path, s := savedGame(t, "ada")
	_ = s.Close()
	runSave(t, 0, "zone/east    3", path)
	runSave(t, 0, "sound: 2 of 2", path, "--verify")
	if last, previous := itemsInBag(t, path, "--show", "ADA"), itemsInBag(t, path, "--show", "profile/ada", "--previous"); last != 6 || previous != 3 {
		t.Errorf("the bag has %d items, and had %d", last, previous)
	}
	runSave(t, 1, `committed with "zone/east"`, path, "--restore", "ada")
	runSave(t, 0, "profile/ada is back at", path, "--restore", "east")
	if n := itemsInBag(t, path, "--show", "ada"); n != 3 {
		t.Errorf("the restored bag has %d items", n)
	}
	s, err := filestore.Open(path, filestore.Options{ReadOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if err := crashtest.Audit(t.Context(), s, nil); err != nil {
		t.Error(err)
	}
}

func TestSaveNamesDamageAndRestoresOnlyWhatIsSafe(t *testing.T) {
	path, s := savedGame(t, "ada")
	scribble(t, s, "profile/ada")
	_ = s.Close()
	runSave(t, 0, "damaged", path)
	runSave(t, 1, "profile/ada: save: damaged", path, "--verify")
	runSave(t, 1, "damaged", path, "--show", "ada")
	runSave(t, 1, "--force", path, "--restore", "east")
	runSave(t, 0, "profile/ada was saved since", path, "--restore", "east", "--force")
	runSave(t, 0, "profile/ada is back at", path, "--restore", "ada")
	runSave(t, 0, "the previous save: save: damaged", path, "--verify")
	runSave(t, 1, "nothing was restored", path, "--restore", "ada")
}

func TestSaveReadsTheCopyOfAFileInUse(t *testing.T) {
	path, s := savedGame(t, "ada")
	_ = s.Close()
	s, err := filestore.Open(path, filestore.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if list := runSave(t, 0, path+".copy", path); !strings.Contains(list, "profile/ada") {
		t.Errorf("the list is %q", list)
	}
	runSave(t, 1, "stop the server", path, "--restore", "east")
}

func TestSaveRefusesBadInputAndChangesNothing(t *testing.T) {
	path, s := savedGame(t, "EAST")
	_ = s.Close()
	runSave(t, 1, "could be any of", path, "--show", "east")
	runSave(t, 1, `no zone or profile "moon"`, path, "--show", "moon")
	runSave(t, 1, "goes with --show", path, "--previous")
	runSave(t, 2, "--verify", path, "--show", "east", "--verify")
	runSave(t, 1, filepath.Dir(path), filepath.Dir(path))

	runSave(t, 1, "typo", path+".typo", "--restore", "east")
	if _, err := os.Stat(path + ".typo"); err == nil {
		t.Error("a mistyped file was created")
	}
	for _, size := range []int64{5000, 0} {
		if err := os.Truncate(path, size); err != nil {
			t.Fatal(err)
		}
		runSave(t, 1, path+".copy", path)
		runSave(t, 1, path+".copy", path, "--restore", "zone/east")
		if info, _ := os.Stat(path); info.Size() != size {
			t.Errorf("a file cut to %d bytes now has %d", size, info.Size())
		}
	}
}

// deletesAndRestores takes a store that savedGame filled, and that no server is using.
func deletesAndRestores(t *testing.T, where string) {
	t.Helper()
	runSave(t, 1, `no zone or profile "profile/bob"`, where, "--delete", "profile/bob")
	runSave(t, 1, `but it has "profile/ada"`, where, "--delete", "ADA")
	runSave(t, 0, "sound: 2 of 2", where, "--verify")

	runSave(t, 0, "profile/ada is deleted", where, "--delete", "profile/ada")
	runSave(t, 1, "nothing to delete", where, "--delete", "profile/ada")
	runSave(t, 0, "  deleted  ", where)
	runSave(t, 0, "sound: 1 of 1", where, "--verify")
	runSave(t, 1, "has no save", where, "--show", "ada")
	runSave(t, 0, "profile/ada is back at", where, "--restore", "ada")
	if n := itemsInBag(t, where, "--show", "ada"); n != 6 {
		t.Errorf("the restored bag has %d items", n)
	}

	runSave(t, 0, `"name": "crashtest"`, where, "--show", "game")
	runSave(t, 0, "game is deleted", where, "--delete", "game")
	runSave(t, 0, "sound: 2 of 2", where, "--verify")
	runSave(t, 0, `the game "crashtest" again`, where, "--restore", "game")
	if list := runSave(t, 0, `belongs to "crashtest"`, where); strings.Contains(list, "damaged") {
		t.Errorf("the list is %q", list)
	}
}

func TestSaveDeletesAKeyAndBringsItBack(t *testing.T) {
	path, s := savedGame(t, "ada")
	runSave(t, 1, "stop the server", path, "--delete", "profile/ada")
	_ = s.Close()
	deletesAndRestores(t, path)
	runSave(t, 1, "typo", path+".typo", "--delete", "profile/ada")
	if _, err := os.Stat(path + ".typo"); err == nil {
		t.Error("a mistyped file was created")
	}
}

func TestDeletingTheGamesKeyLetsItBeRenamed(t *testing.T) {
	path, s := savedGame(t, "ada")
	if err := storekey.BindGame(t.Context(), s, "renamed"); err == nil {
		t.Fatal("another game took the store")
	}
	_ = s.Close()
	runSave(t, 0, "game is deleted", path, "--delete", "game")
	s, err := filestore.Open(path, filestore.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(storekey.BindGame(t.Context(), s, "renamed"), s.Close()); err != nil {
		t.Fatal(err)
	}
	runSave(t, 0, `belongs to "renamed"`, path)
}

func TestSaveKeepsAnAccountsNameAsText(t *testing.T) {
	path, s := savedGame(t, "\x1b[2J\n")
	_ = s.Close()
	runSave(t, 0, `"profile/\x1b[2J\n"`, path)
}
