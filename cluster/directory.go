package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// The kinds of key in the directory. Each is followed by a token. They are stored, so they never change.
const (
	nodeKind   = "node."   // by a lease's ID, that node's report
	zoneKind   = "zone."   // by a zone's name, the claim of its owner
	lockKind   = "hold."   // by a key of the store, the claim of the node that has its lock
	originKind = "origin." // by the origin of a node's pages, an empty object
	secretKind = "secret."
)

// operationHeader marks a removal in a key-value bucket.
const operationHeader = "KV-Operation"

// A claim is an entry in the directory that says which lease has a zone, or the lock on a key of the store.
type claim struct {
	Lease string `json:"lease"`
	// Offered says that a client has been sent to that node, which has not opened the zone yet.
	Offered bool `json:"offered,omitempty"`
	// Room says that the zone was created, and not opened by its name.
	Room bool `json:"room,omitempty"`
}

// A directory is a key-value bucket of JSON values. It is read and written through the stream behind the bucket, since
// the bucket's own calls let any replica answer a read, and hide the revision of a removed key.
type directory struct {
	*stream
	bucket string
}

func (b *bus) bucketName() string    { return b.Name + "_directory" }
func (b *bus) directoryName() string { return "KV_" + b.bucketName() }

func (b *bus) openDirectory(ctx context.Context) (directory, error) {
	bucket := b.bucketName()
	prefix := "$KV." + bucket + "."
	s, err := b.openStream(ctx, prefix, jetstream.StreamConfig{
		Name: b.directoryName(), Description: "Tactus: nodes, and who has each zone and profile", MaxMsgsPerSubject: 1,
		RePublish: &jetstream.RePublish{Source: prefix + nodeKind + ">", Destination: b.reportsPrefix() + ">"},
	})
	return directory{s, bucket}, err
}

// reportsPrefix is where NATS repeats each write to a node's key, so that nodes need not poll each other's.
func (b *bus) reportsPrefix() string { return b.Name + ".reports." }

// get reads a key into value. The revision is the one to write at, whether or not the key is there.
func (d directory) get(ctx context.Context, key string, value any) (revision uint64, found bool, err error) {
	msg, err := d.last(ctx, key)
	if err != nil {
		return 0, false, err
	}
	if len(msg.Data) == 0 {
		return msg.Sequence, false, nil
	}
	if err := json.Unmarshal(msg.Data, value); err != nil {
		return 0, false, final{fmt.Errorf("the key %s in the bucket %s is damaged: %w", key, d.bucket, err)}
	}
	return msg.Sequence, true, nil
}

// put writes a key that is still at a revision, and returns the new one. A ttl of zero keeps it for good.
func (d directory) put(ctx context.Context, key string, revision uint64, value any, ttl time.Duration) (uint64, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return 0, final{err}
	}
	msg := d.onlyIf(condition{key, revision}, d.message(key, data))
	if ttl > 0 {
		expiring(ttl, msg)
	}
	return d.write(ctx, msg)
}

// remove removes a key that is still at a revision.
func (d directory) remove(ctx context.Context, key string, revision uint64) error {
	msg := d.onlyIf(condition{key, revision}, expiring(tombstoneTTL, d.message(key, nil)))
	msg.Header.Set(operationHeader, "PURGE")
	_, err := d.write(ctx, msg)
	return err
}
