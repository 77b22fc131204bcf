package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A stream of saves has a random ID, in a message of its own. The directory keeps a copy, and so does each process
// that has the stream open. A stream that has been deleted, purged or replaced no longer has that ID. So for as
// long as any copy lasts, lost saves are not mistaken for a new cluster.
const (
	// idSubject is in the stream of saves.
	idSubject = "id"
	// savesIDKey is in the directory.
	savesIDKey = "saves.id"
)

var errVanished = errors.New("the cluster's saves have vanished")

func (b *bus) savesName() string { return b.Name + "_saves" }

// openSubject is answered by each process that has the cluster's saves open.
func (b *bus) openSubject() string { return b.Name + ".open" }

func (b *bus) vanished() error {
	return final{fmt.Errorf("%w: the stream %s is gone, or has been emptied or replaced; restore it from a backup, "+
		"or to start anew stop every node and delete the bucket %s", errVanished, b.savesName(), b.bucketName())}
}

// mayCreate makes one attempt to check that the stream of saves exists, or that there is no sign that it ever did.
func (b *bus) mayCreate(ctx context.Context) (isNew bool, err error) {
	// A first node makes the stream of saves before the directory. Looking in the other order keeps a cluster that is
	// being created from seeming to have lost its saves.
	_, err = withTimeout(ctx, callTimeout, func(ctx context.Context) (*nats.Msg, error) {
		return b.conn.RequestWithContext(ctx, b.openSubject(), nil)
	})
	openElsewhere := err == nil
	directory, err := b.findStream(ctx, b.directoryName())
	if err != nil {
		return false, err
	}
	saves, err := b.findStream(ctx, b.savesName())
	switch {
	case err != nil || saves != nil:
		return false, err
	case directory != nil || openElsewhere:
		return false, b.vanished()
	case b.MustExist:
		return false, final{fmt.Errorf("this NATS account has no cluster named %q", b.Name)}
	}
	return true, nil
}

// identify makes one attempt to learn the stream's ID, and gives one to a stream that never had one.
func (s *Store) identify(ctx context.Context) error {
	var recorded string
	revision, found, err := s.directory.get(ctx, savesIDKey, &recorded)
	if err != nil {
		return err
	}
	if found {
		s.id = recorded
		return s.checkIntact(ctx)
	}
	msg, err := s.saves.last(ctx, idSubject)
	if err != nil {
		return err
	}
	s.id = string(msg.Data)
	if s.id == "" {
		s.id = rand.Text()
		_, err = s.saves.write(ctx, s.saves.onlyIf(condition{idSubject, msg.Sequence}, s.saves.message(idSubject, []byte(s.id))))
		if err != nil {
			return err
		}
	}
	_, err = s.directory.put(ctx, savesIDKey, revision, s.id, 0)
	return err
}

// checkIntact makes one attempt to check that the stream is still the one that was opened.
func (s *Store) checkIntact(ctx context.Context) error {
	msg, err := s.last(ctx, idSubject)
	if err != nil || string(msg.Data) == s.id {
		return err
	}
	if err := s.confirm(ctx, condition{idSubject, msg.Sequence}); err != nil {
		return err
	}
	return s.bus.vanished()
}

// last reads a subject of the stream of saves.
func (s *Store) last(ctx context.Context, subject string) (*jetstream.RawStreamMsg, error) {
	msg, err := s.saves.last(ctx, subject)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, s.bus.vanished()
	}
	return msg, err
}

// lastHead reads the start of a key's newest record. If there is none, it checks that the stream has not been emptied.
func (s *Store) lastHead(ctx context.Context, key string) (*jetstream.RawStreamMsg, error) {
	msg, err := s.last(ctx, headSubject+token(key))
	if err == nil && msg.Sequence == 0 {
		err = s.checkIntact(ctx)
	}
	return msg, err
}
