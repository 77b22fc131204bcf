package stores

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	natsd "github.com/nats-io/nats-server/v2/server"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/cluster"
	"github.com/tactus-netcode/tactus/internal/tests/natstest"
	"github.com/tactus-netcode/tactus/server"
	"github.com/tactus-netcode/tactus/store"
	"github.com/tactus-netcode/tactus/store/filestore"
)

// unpack returns a new folder with a fixture's files.
func unpack(t *testing.T, name string) string {
	packed, err := os.Open(filepath.Join("testdata", name))
	check(t, err)
	defer packed.Close()
	unzipped, err := gzip.NewReader(packed)
	check(t, err)
	dir, archive := t.TempDir(), tar.NewReader(unzipped)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return dir
		}
		check(t, err)
		path := filepath.Join(dir, header.Name)
		if header.Typeflag == tar.TypeDir {
			check(t, os.MkdirAll(path, 0o750))
			continue
		}
		data, err := io.ReadAll(archive)
		check(t, err)
		check(t, os.WriteFile(path, data, 0o600))
	}
}

// onEachFixture runs a test with a released store, and a function that runs a server on it once.
func onEachFixture(t *testing.T, test func(t *testing.T, s store.Store, run func() findings)) {
	t.Run("file", func(t *testing.T) {
		s, err := filestore.Open(filepath.Join(unpack(t, "1196636-file.tar.gz"), "saves.db"), filestore.Options{})
		check(t, err)
		defer s.Close()
		test(t, s, func() findings { return play(t, server.Options{Store: s}, "") })
	})
	t.Run("NATS", func(t *testing.T) {
		dir := unpack(t, "1196636-nats.tar.gz")
		url := natstest.Start(t, func(o *natsd.Options) { o.StoreDir = dir })
		s, err := cluster.OpenStore(t.Context(), cluster.Options{NATS: url, MustExist: true})
		check(t, err)
		defer s.Close()
		test(t, s, func() findings { return play(t, server.Options{}, url) })
	})
}

// expect takes the count of visits to each zone, in the order of zones.
func (f findings) expect(t *testing.T, zoneVisits []int, closings, diaryVisits int) {
	t.Helper()
	for at, zone := range zones {
		want := world{
			Trees: map[tactus.ID]Tree{}, Signs: map[tactus.ID]Sign{},
			Almanac: Almanac{Visits: zoneVisits[at], Closings: closings, Rain: []float32{0.1, math.MaxFloat32}},
		}
		for i := range 3 {
			id := tactus.ID(2*i + 2) // as that release gave them out
			want.Trees[id] = treeOf(zone, i)
			want.Signs[id+1] = Sign{Text: fmt.Sprint("tree ", i), Tree: id}
		}
		if got := f.worlds[zone]; !reflect.DeepEqual(got, want) {
			t.Errorf("%s loaded as\n%+v, want\n%+v", zone, got, want)
		}
		// The first run used the IDs up to 8, and the second one more.
		if next := f.nextIDs[zone]; next <= 9 {
			t.Errorf("%s gives out the ID %d again", zone, next)
		}
	}
	for _, account := range accounts {
		if got := f.diaries[account]; !reflect.DeepEqual(got, diaryOf(account, diaryVisits)) {
			t.Errorf("%s's profile is not that of visit %d: it has %d visits, %d coins, %d pages and %v",
				account, diaryVisits, got.Visits, got.Coins, len(got.Pages), got.Pantry)
		}
	}
}

func TestReleasedStoreOpensWholeAndPlaysOn(t *testing.T) {
	onEachFixture(t, func(t *testing.T, _ store.Store, run func() findings) {
		run().expect(t, []int{2, 2}, 2, 2)
		run().expect(t, []int{3, 3}, 3, 3)
	})
}

func TestReleasedStoreHasItsPreviousSaves(t *testing.T) {
	onEachFixture(t, func(t *testing.T, s store.Store, run func() findings) {
		keys, err := s.Keys(t.Context(), "")
		check(t, err)
		for _, key := range keys {
			previous, err := s.Previous(t.Context(), key)
			check(t, err)
			check(t, s.Commit(t.Context(), store.NewCommit(store.Write{Key: key, Value: previous.Value, Expect: previous.Revision + 1})))
		}
		// The first zone was saved between its last visit and its closing. The second had one commit for both.
		run().expect(t, []int{2, 1}, 1, 1)
	})
}

func TestReleasedStoreGoesToTheFirstGameThatOpensIt(t *testing.T) {
	onEachFixture(t, func(t *testing.T, s store.Store, run func() findings) {
		run()
		other := tactus.NewGame("other")
		tactus.NewKind[Place](other, "place").Persist()
		rules := tactus.Rules{Game: other, Open: tactus.OnJoin(func(*tactus.Zone, *tactus.Player) error { return nil })}
		if _, err := server.New(rules, server.Options{Store: s}); !strings.Contains(fmt.Sprint(err), `belongs to the game "orchard"`) {
			t.Errorf("another game got %v", err)
		}
	})
}
