package stores

import (
	"archive/tar"
	"compress/gzip"
	"os"
	"path/filepath"
	"testing"

	natsd "github.com/nats-io/nats-server/v2/server"

	"github.com/tactus-netcode/tactus/internal/tests/natstest"
	"github.com/tactus-netcode/tactus/server"
	"github.com/tactus-netcode/tactus/store/filestore"
)

// TestWrite plays twice on a new store of each kind, and packs what is left on disk.
func TestWrite(t *testing.T) {
	dir := t.TempDir()
	file, err := filestore.Open(filepath.Join(dir, "saves.db"), filestore.Options{CopyEvery: -1})
	check(t, err)
	for range 2 {
		play(t, server.Options{Store: file}, "")
	}
	check(t, file.Close())
	pack(t, dir, "file.tar.gz")

	dir = t.TempDir()
	t.Run("NATS", func(t *testing.T) {
		url := natstest.Start(t, func(o *natsd.Options) {
			o.StoreDir = dir
			check(t, o.ProcessConfigString(`no_auth_user: game, accounts { game { jetstream: enabled, users: [{ user: game }] } }`))
		})
		for range 2 {
			play(t, server.Options{}, url)
		}
	})
	pack(t, dir, "nats.tar.gz")
}

func pack(t *testing.T, dir, name string) {
	out, err := os.Create(name)
	check(t, err)
	zipped, err := gzip.NewWriterLevel(out, gzip.BestCompression)
	check(t, err)
	archive := tar.NewWriter(zipped)
	check(t, archive.AddFS(os.DirFS(dir)))
	check(t, archive.Close())
	check(t, zipped.Close())
	check(t, out.Close())
}
