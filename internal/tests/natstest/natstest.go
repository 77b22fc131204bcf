// Package natstest runs NATS servers for tests. Only tests import it, so no program links nats-server.
package natstest

import (
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// Accounts is cluster/accounts.conf with no password: a client that gives no user is the game.
const Accounts = `
system_account: SYS
no_auth_user: game
accounts {
  SYS { exports: [{ service: "$SYS.REQ.SERVER.PING.VARZ", accounts: [game] }] }
  game {
    jetstream: enabled
    users: [{ user: game }]
    imports: [{ service: { account: SYS, subject: "$SYS.REQ.SERVER.PING.VARZ" } }]
  }
}
`

// Start runs a server that is set up as a cluster needs it, on loopback and in this process, until the test ends. It
// returns the server's URL.
func Start(t testing.TB, adjust ...func(*server.Options)) string {
	t.Helper()
	return Run(t, adjust...).ClientURL()
}

// Run is [Start] for a test that stops the server itself.
func Run(t testing.TB, adjust ...func(*server.Options)) *server.Server {
	t.Helper()
	options := &server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true, JetStream: true, StoreDir: t.TempDir(), SyncAlways: true,
	}
	if err := options.ProcessConfigString(Accounts); err != nil {
		t.Fatal(err)
	}
	for _, f := range adjust {
		f(options)
	}
	s, err := server.NewServer(options)
	if err != nil {
		t.Fatal(err)
	}
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("nats-server did not start")
	}
	return s
}

// NoAccounts leaves a server with NATS's default account, which cannot ask for the server's settings.
func NoAccounts(o *server.Options) {
	o.Accounts = nil
	o.Users = nil
	o.NoAuthUser = ""
	o.SystemAccount = ""
}

// NoSyncs leaves a server with NATS's default, which is to sync every two minutes.
func NoSyncs(o *server.Options) { o.SyncAlways = false }
