package cluster

import (
	"cmp"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// defaultLease outlasts the election of a new leader in NATS, which takes up to 9 s.
	defaultLease = 15 * time.Second
	minLease     = 300 * time.Millisecond
	// renewalsPerLease is how often a lease is renewed within its length.
	renewalsPerLease = 15
)

// Options say how to reach a cluster. A node needs NATS and URL; [OpenStore] needs only NATS.
type Options struct {
	// NATS is a server's URL, or several with commas between. Empty means nats://127.0.0.1:4222.
	NATS string
	// NATSOptions carry credentials and TLS settings, such as [nats.UserCredentials] and [nats.RootCAs].
	NATSOptions []nats.Option
	// URL is the game's URL on this very node, as players reach it: not that of a load balancer.
	URL string
	// Name tells apart the games that share one NATS account. It has letters, digits and hyphens, and case does not
	// count. Empty means "tactus".
	Name string
	// Replicas is how many NATS servers keep each save. It counts only when the first node creates the streams. Zero
	// means 3, or 1 on a NATS server that stands alone.
	Replicas int
	// Lease is how long the zones of a node that has fallen silent stay its own. Zero means 15 s. With a shorter one
	// they reopen sooner, but the loss of a NATS server may end them all.
	Lease time.Duration
	// AllowLossy runs on NATS servers that may lose acknowledged saves, or that cannot be asked. Without it, those that
	// keep the saves must say that they sync each write, to a folder that lasts; docs/cluster.md has the settings.
	AllowLossy bool
	// MustExist refuses to create the cluster. Nothing else tells a new cluster from one whose NATS servers have lost
	// all their data while no node was running.
	MustExist bool
	// Logger is [slog.Default] if nil.
	Logger *slog.Logger
}

var validName = regexp.MustCompile(`^[a-z0-9-]{1,64}$`)

func (o Options) withDefaults() (Options, error) {
	o.NATS = cmp.Or(strings.TrimSpace(o.NATS), nats.DefaultURL)
	o.Name = cmp.Or(strings.ToLower(strings.TrimSpace(o.Name)), "tactus")
	o.Lease = cmp.Or(o.Lease, defaultLease)
	o.Logger = cmp.Or(o.Logger, slog.Default())
	switch {
	case !validName.MatchString(o.Name):
		return o, fmt.Errorf("the name %q must be up to 64 letters, digits and hyphens", o.Name)
	case o.Lease < minLease:
		return o, fmt.Errorf("a lease of %v is under the minimum of %v", o.Lease, minLease)
	case o.Replicas < 0 || o.Replicas > 5:
		return o, fmt.Errorf("NATS keeps from 1 to 5 replicas, not %d", o.Replicas)
	}
	return o, nil
}
