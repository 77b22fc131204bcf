package crashtest

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/server"
	"github.com/tactus-netcode/tactus/store/filestore"
)

var (
	kills = flag.Int("kills", 20, "how often to kill the server")
	seed  = flag.Uint64("seed", 1, "decides what the players do, and when the server is killed")
)

func TestMain(m *testing.M) {
	Main(m, func(ctx context.Context, path string) error {
		file, err := filestore.Open(path, filestore.Options{})
		if err != nil {
			return err
		}
		o := Options()
		o.Store = file
		s, err := server.New(Rules(), o)
		if err != nil {
			return err
		}
		return errors.Join(s.ListenAndServe(ctx, Listen()), file.Close())
	})
}

// round starts a server, lets six players loose on it, ends it at a seeded moment, and audits what it left.
func round(t *testing.T, path string, ledger *Ledger, dice *rand.Rand, end func(*Process)) error {
	p := Start(t, path)
	ctx, cancel := context.WithCancel(t.Context())
	var players sync.WaitGroup
	for i := range 6 {
		o := client.Options{Token: fmt.Sprint("bot", i), Zone: Zones[dice.IntN(2)], Transport: []string{"websocket", "webtransport"}[i%2]}
		seed := dice.Uint64()
		players.Go(func() { _ = ledger.Play(ctx, p.URL, o, seed) }) // it always ends in an error; Await sees to progress
	}
	busy := ledger.Await(3+dice.IntN(10), 2+dice.IntN(6))
	<-time.After(time.Duration(dice.IntN(40_000)) * time.Microsecond)
	end(p)
	cancel()
	players.Wait()
	if !busy {
		return fmt.Errorf("the players got nowhere: %w", p.Wait())
	}
	file, err := filestore.Open(path, filestore.Options{ReadOnly: true})
	if err != nil {
		return err
	}
	defer file.Close()
	return Audit(t.Context(), file, ledger.Acknowledged())
}

func TestAKilledServerComesBackWithEveryItemOnce(t *testing.T) {
	path, dice := filepath.Join(t.TempDir(), "saves.db"), rand.New(rand.NewPCG(*seed, 0))
	var ledger Ledger
	for kill := range *kills {
		if err := round(t, path, &ledger, dice, func(p *Process) { _ = p.Kill() }); err != nil {
			t.Fatalf("seed %d, kill %d: %v", *seed, kill+1, err)
		}
	}
	commits, crossings := ledger.Counts()
	t.Logf("%d kills, over %d acknowledged commits and %d portal moves", *kills, commits, crossings)
}

func TestSIGTERMEndsABusyServerCleanly(t *testing.T) {
	path, dice := filepath.Join(t.TempDir(), "saves.db"), rand.New(rand.NewPCG(*seed, 1))
	err := round(t, path, new(Ledger), dice, func(p *Process) {
		if err := errors.Join(p.Signal(syscall.SIGTERM), p.Wait()); err != nil {
			t.Error(err)
		}
	})
	if err != nil {
		t.Fatalf("seed %d: %v", *seed, err)
	}
}
