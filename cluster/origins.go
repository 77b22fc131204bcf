package cluster

import (
	"context"
	"maps"
	"net/url"
	"strings"
	"time"
)

const (
	// originLife is how long a node's origin is accepted after the node has gone. The pages that it served live on, and
	// must reach nodes that started later.
	originLife    = 24 * time.Hour
	originRenewal = time.Hour
)

// originOf returns what a browser sends as the origin of a page at a node's URL.
func originOf(nodeURL string) string {
	u, err := url.Parse(strings.ToLower(nodeURL))
	if err != nil {
		return nodeURL
	}
	return u.Scheme + "://" + strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
}

func (m member) AllowsOrigin(origin string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	_, known := m.origins[strings.ToLower(origin)]
	return known
}

// shareOrigins renews this node's origin in the directory, and replaces those it knows with the ones that are there.
func (n *Node) shareOrigins(ctx context.Context) error {
	start := time.Now()
	msg := expiring(originLife, n.directory.message(originKind+token(originOf(n.url)), []byte("{}")))
	if _, err := n.directory.write(ctx, msg); err != nil {
		return err
	}
	listed, err := n.directory.list(ctx, originKind)
	if err != nil {
		return err
	}
	n.locked(func() {
		maps.DeleteFunc(n.origins, func(_ string, at time.Time) bool { return at.Before(start) })
		for _, origin := range listed {
			n.origins[origin] = start
		}
	})
	return nil
}

func (n *Node) keepOrigins() {
	for sleep(n.life, originRenewal) {
		if err := retry(n.life, func() error { return n.shareOrigins(n.life) }); err != nil && n.life.Err() == nil {
			n.log.Warn("cannot renew the cluster's origins", "error", err)
		}
	}
}
