package cluster

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tactus-netcode/tactus/internal/tests/natstest"
)

// oldServer greets as NATS 2.14.3 does, and answers pings.
func oldServer(t *testing.T) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = l.Close() })
	go func() {
		conn, err := l.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		fmt.Fprint(conn, `INFO {"version":"2.14.3","max_payload":1048576,"headers":true,"jetstream":true}`+"\r\n")
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			if lines.Text() == "PING" {
				fmt.Fprint(conn, "PONG\r\n")
			}
		}
	}()
	return l.Addr().String()
}

func TestJoinSaysInOneLineWhatIsWrong(t *testing.T) {
	t.Parallel()
	const own = "http://localhost:8080"
	good := natstest.Start(t)
	taken := join(t, good, "taken")
	for _, c := range []jetstream.StreamConfig{
		{Name: "forgetful_saves", MaxAge: time.Hour},
		{Name: "memory_saves", Storage: jetstream.MemoryStorage},
		{Name: "interest_saves", Retention: jetstream.InterestPolicy},
	} {
		c.MaxMsgsPerSubject, c.AllowAtomicPublish, c.Discard = 2, true, jetstream.DiscardNew
		_, err := taken.bus.js.CreateStream(t.Context(), c)
		must(t, err)
	}
	guarded := natstest.Start(t, func(o *natsd.Options) {
		o.NoAuthUser = ""
		o.Users[0].Password = "right"
	})
	hangsUp, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer hangsUp.Close()
	go func() {
		if conn, err := hangsUp.Accept(); err == nil {
			_ = conn.Close()
		}
	}()

	for want, o := range map[string]Options{
		"cannot connect to NATS at nats://127.0.0.1:": {NATS: "nats://game:hunter2@" + hangsUp.Addr().String(), URL: own},
		"Authorization Violation":                     {NATS: strings.Replace(guarded, "//", "//game:hunter2@", 1), URL: own},
		"JetStream is off":                            {NATS: natstest.Start(t, natstest.NoAccounts, func(o *natsd.Options) { o.JetStream = false }), URL: own},
		"too old: it is 2.14.3":                       {NATS: oldServer(t), URL: own},
		"with 3 replicas":                             {NATS: good, URL: own, Name: "three", Replicas: 3},
		"settings that could lose data":               {NATS: good, URL: own, Name: "forgetful"},
		"file storage":                                {NATS: good, URL: own, Name: "memory"},
		"retention limits":                            {NATS: good, URL: own, Name: "interest"},
		"already has the URL":                         {NATS: good, URL: taken.url},
		"needs the URL":                               {NATS: good},
		"players cannot dial":                         {NATS: good, URL: "0.0.0.0:8080"},
		"letters, digits and hyphens":                 {NATS: good, URL: own, Name: "my.game"},
		"under the minimum":                           {NATS: good, URL: own, Lease: 15},
	} {
		o.Logger = quiet
		n, err := Join(t.Context(), o)
		if err == nil {
			n.Close()
		}
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "\n") || strings.Contains(text, "hunter2") {
			t.Errorf("got %q, want one line with %q and no password", text, want)
		}
	}
	join(t, guarded, "a", func(o *Options) { o.NATSOptions = []nats.Option{nats.UserInfo("game", "right")} })
}
