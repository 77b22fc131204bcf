package cluster

import (
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"testing"

	natsd "github.com/nats-io/nats-server/v2/server"

	"github.com/tactus-netcode/tactus/internal/clusterapi"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/tests/natstest"
)

func allowLossy(o *Options) { o.AllowLossy = true }

func TestNodeRunsOnLossyNATSOnlyWhenTold(t *testing.T) {
	t.Parallel()
	for want, adjust := range map[string]func(*natsd.Options){
		"does not sync each write": natstest.NoSyncs,
		"cannot tell whether":      natstest.NoAccounts,
		"temporary folder":         func(o *natsd.Options) { o.StoreDir = filepath.Join(o.StoreDir, "tmp", "nats") },
	} {
		url := natstest.Start(t, adjust)
		text := fmt.Sprint(refusal(t, Options{NATS: url}))
		if !strings.Contains(text, want) || !strings.Contains(text, "AllowLossy") || strings.Contains(text, "\n") {
			t.Errorf("got %q, want one line with %q and the way out", text, want)
		}
		must(t, refusal(t, Options{NATS: url, AllowLossy: true}))
	}
}

func TestRunningNodeStopsWhileNATSIsLossy(t *testing.T) {
	t.Parallel()
	dir, port := t.TempDir(), natsd.RANDOM_PORT
	inPlace := func(o *natsd.Options) {
		o.StoreDir = dir
		o.Port = port
	}
	server := natstest.Run(t, inPlace)
	port = server.Addr().(*net.TCPAddr).Port
	restart := func(adjust ...func(*natsd.Options)) {
		server.Shutdown()
		server.WaitForShutdown()
		server = natstest.Run(t, append(adjust, inPlace)...)
	}
	a := join(t, server.ClientURL(), "a", shortLease)
	zone := a.mustPlace(t, "farm", clusterapi.Open)

	restart(natstest.NoSyncs)
	await.Until(t, "the zone has been stopped", func() bool { return zone.Lease.Err() != nil })
	if err := retry(t.Context(), func() error { return a.checkSaves(t.Context()) }); !strings.Contains(fmt.Sprint(err), "does not sync") || a.Live() {
		t.Errorf("the node could take a new lease: %v", err)
	}
	restart()
	await.Until(t, "the node is back", a.Live)
	a.Close()
}
