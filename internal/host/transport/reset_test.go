//go:build !js

package transport

import (
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/tactus-netcode/tactus/internal/tests/await"
)

// newHome gives the process a cache folder of its own, and returns the secret's file there.
func newHome(t *testing.T) string {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, home)
	}
	return filepath.Join(must(os.UserCacheDir()), "tactus", "reset-secret")
}

// tellsOf compares texts, since that is all that webtransport-go passes on if its own reader is the first to notice.
func tellsOf(err, cause error) bool { return strings.Contains(err.Error(), cause.Error()) }

func TestARestartedServerResetsEvenAnIdleClient(t *testing.T) {
	newHome(t)
	crashed := newRig(t, setup{})
	client := crashed.dial(t, crashed.url, WebTransport)
	in := serve(client)
	heard := serve(within(t, crashed.accepted))
	receipt := make([]byte, 9) // with its epoch, the least that a client sends
	await.Until(t, "the handshake's larger packets are all acknowledged", func() bool {
		client.SendDatagram(receipt)
		return len(heard.messages) >= 30
	})
	crashed.closeSocket()

	restarted := newRig(t, setup{noUDP: true})
	if err := restarted.StartUDP(must(net.ListenPacket("udp", crashed.udp.LocalAddr().String())), UDPOptions{}); err != nil {
		t.Fatal(err)
	}
	client.SendDatagram(receipt)
	err := within(t, in.ended)
	if !tellsOf(err, new(quic.StatelessResetError)) {
		t.Errorf("ended with %v", err)
	}
}

func TestTheResetKeyBelongsToOneAddressAndOneSecret(t *testing.T) {
	key := func(bound, public string) quic.StatelessResetKey { return *must(resetKey(bound, public)) }
	file := newHome(t)
	first := key("127.0.0.1:1", "")
	if first != key("127.0.0.1:1", "") {
		t.Error("the key does not last")
	}
	if first == key("127.0.0.1:2", "") || first == key("127.0.0.2:1", "") || first == key("127.0.0.1:1", ":443") {
		t.Error("two servers share a key")
	}
	if mode := must(os.Stat(file)).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
		t.Errorf("the secret's mode is %v", mode)
	}
	if err := os.Truncate(file, 0); err != nil {
		t.Fatal(err)
	}
	if first == key("127.0.0.1:1", "") || len(must(os.ReadFile(file))) != secretSize {
		t.Error("the key does not need the secret, or a damaged secret is kept")
	}
}

func TestTheResetKeyLastsWithoutAHome(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the boot ID is Linux's")
	}
	t.Setenv("HOME", "")
	t.Setenv("XDG_CACHE_HOME", "")
	before := *must(resetKey("127.0.0.1:1", ""))
	if after := *must(resetKey("127.0.0.1:1", "")); after != before {
		t.Error("the key does not last")
	}
}

func TestQUICGivesUpSoonAfterTheGameWould(t *testing.T) {
	t.Parallel()
	path := new(relay)
	client, server := pair(t, setup{kind: WebTransport, relay: path, server: ServerOptions{Timeout: time.Millisecond}})
	path.set(true)
	// Left to its default, QUIC would wait for 30 s.
	silence := time.After(25 * time.Second)
	for _, in := range []inbox{serve(client), serve(server)} {
		select {
		case err := <-in.ended:
			if !tellsOf(err, new(quic.IdleTimeoutError)) {
				t.Errorf("ended with %v", err)
			}
		case <-silence:
			t.Fatal("the connection outlasted the timeout")
		}
	}
}

func TestNothingGivesUpBeforeTheGameWould(t *testing.T) {
	const longest = time.Hour
	r := newRig(t, setup{server: ServerOptions{Timeout: longest}})
	for name, limit := range map[string]time.Duration{
		"the server's QUIC": r.idle, "the server's queue": r.limits.stall,
		"a client's QUIC": quicConfig().MaxIdleTimeout, "a client's queue": clientLimits.stall,
	} {
		if limit <= longest {
			t.Errorf("%s waits for %v", name, limit)
		}
	}
}
