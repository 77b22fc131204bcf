package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// settingsSubject is where NATS servers tell their settings, and the only place. It belongs to the system account,
	// from which a game's account imports it.
	settingsSubject = "$SYS.REQ.SERVER.PING.VARZ"
	// settingsTimeout is how long one server has to answer. One that is down never does.
	settingsTimeout = time.Second

	allowLossyAdvice = "or take the risk with Options.AllowLossy (--nats-allow-lossy)"
)

var errLossy = errors.New("acknowledged saves could be lost")

// defaultStoreDir matches the folder that NATS picks on Linux, macOS and Windows when it is given none.
var defaultStoreDir = regexp.MustCompile(`[/\\](tmp|T|Temp)[/\\]nats[/\\]jetstream$`)

// diskSettings are the part of a server's settings that decides whether a write lasts.
type diskSettings struct {
	StoreDir   string `json:"store_dir"`
	SyncAlways bool   `json:"sync_always"`
}

// checkDurability makes one attempt to learn that the servers which keep the saves would not lose them. A minority may
// be silent, so that a node can start while a server is down; the node asks again as it runs.
func (s *Store) checkDurability(ctx context.Context) error {
	if s.bus.AllowLossy {
		return nil
	}
	servers, replicas, err := s.bus.serversOf(ctx, s.bus.savesName())
	if err != nil {
		return err
	}
	answers := 0
	for _, server := range servers {
		settings, err := s.bus.settingsOf(ctx, server)
		switch {
		case errors.Is(err, nats.ErrNoResponders):
			return final{fmt.Errorf("cannot tell whether NATS syncs each write, which by default it does not: set sync_interval: always "+
				"and have the account import the service %s, as in docs/cluster.md, %s", settingsSubject, allowLossyAdvice)}
		case err != nil:
			continue
		case !settings.SyncAlways:
			return final{fmt.Errorf("%w, since the NATS server %s does not sync each write: set sync_interval: always, %s",
				errLossy, server, allowLossyAdvice)}
		case defaultStoreDir.MatchString(settings.StoreDir):
			return final{fmt.Errorf("%w, since the NATS server %s keeps them in the temporary folder %s: set store_dir, %s",
				errLossy, server, settings.StoreDir, allowLossyAdvice)}
		}
		answers++
	}
	if answers <= replicas/2 {
		return fmt.Errorf("only %d of the %d NATS servers that keep the saves tell their settings at %s: let the user publish there, %s",
			answers, replicas, settingsSubject, allowLossyAdvice)
	}
	return nil
}

// serversOf names the servers that keep a stream and are not known to be down, and says how many there should be.
func (b *bus) serversOf(ctx context.Context, stream string) (servers []string, replicas int, err error) {
	handle, err := b.findStream(ctx, stream)
	if err != nil {
		return nil, 0, err
	}
	if handle == nil {
		return nil, 0, b.vanished()
	}
	info := handle.CachedInfo()
	if info.Cluster == nil {
		return []string{b.conn.ConnectedServerName()}, 1, nil
	}
	if info.Cluster.Leader != "" {
		servers = append(servers, info.Cluster.Leader)
	}
	for _, replica := range info.Cluster.Replicas {
		if !replica.Offline {
			servers = append(servers, replica.Name)
		}
	}
	return servers, info.Config.Replicas, nil
}

func (b *bus) settingsOf(ctx context.Context, server string) (diskSettings, error) {
	filter, _ := json.Marshal(map[string]any{"server_name": server, "exact_match": true}) // a string and a bool always encode
	reply, err := withTimeout(ctx, settingsTimeout, func(ctx context.Context) (*nats.Msg, error) {
		return b.conn.RequestWithContext(ctx, settingsSubject, filter)
	})
	if err != nil {
		return diskSettings{}, err
	}
	var answer struct {
		Data struct {
			JetStream struct{ Config *diskSettings }
		}
	}
	if err := json.Unmarshal(reply.Data, &answer); err != nil {
		return diskSettings{}, err
	}
	if answer.Data.JetStream.Config == nil {
		return diskSettings{}, errors.New("the server has no JetStream settings to tell")
	}
	return *answer.Data.JetStream.Config, nil
}
