package server_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/server"
)

type drainer struct {
	tactus.Match
	told chan bool
}

func (d drainer) Drain(*tactus.Zone) { d.told <- true }

func TestADrainLetsAMatchFinish(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		told := make(chan bool, 1)
		r := listen(t, tactus.Rules{Game: game, Open: func(z *tactus.Zone) tactus.Match { return drainer{rules.Open(z), told} }},
			server.Options{}, server.ListenOptions{Drain: time.Hour}).over(transport)
		c := r.join(client.Options{})
		r.plays(c)
		stopped := make(chan error, 1)
		go func() { stopped <- r.stop() }()
		receive(t, told)
		r.refused(client.Options{}, "shutdown", "shutting down")
		r.refused(client.Options{Zone: "new"}, "shutdown", "shutting down")
		if status, _ := get(r, "/healthz"); status != http.StatusServiceUnavailable {
			t.Errorf("healthz answers %d", status)
		}
		r.plays(c)
		ask(r, "main", func(z *tactus.Zone) bool { z.Close("you won"); return true })
		receive(t, c.Done())
		closedWith(t, c.Err(), "closed", "you won")
		if err := receive(t, stopped); err != nil {
			t.Error(err)
		}
	})
}

// The signal goes to the whole process, so this test runs alone.
func TestSIGTERMTellsClientsWhyAtTheDeadline(t *testing.T) {
	r := listen(t, rules, server.Options{}, server.ListenOptions{Drain: 50 * time.Millisecond})
	playing, joining := r.peer().hello(nil), r.peer()
	playing.welcomed()
	r.counts("both connections", func(s server.Stats) bool { return s.Connections == 2 })
	self, _ := os.FindProcess(os.Getpid())
	if err := self.Signal(syscall.SIGTERM); err != nil {
		t.Skip(err)
	}
	playing.toldGoodbye("shutdown", "shutting down")
	joining.toldGoodbye("shutdown", "shutting down")
}

func TestATakenPortIsOneLine(t *testing.T) {
	t.Parallel()
	addr := strings.TrimPrefix(start(t, rules, server.Options{}).url, "http://")
	for _, o := range []server.ListenOptions{{Addr: addr}, {Addr: "127.0.0.1:0", UDPAddr: addr}} {
		s, _ := server.New(rules, server.Options{})
		if err := s.ListenAndServe(t.Context(), o); err == nil || !strings.HasSuffix(err.Error(), addr+": bind: address already in use") {
			t.Errorf("got %v", err)
		}
	}
}

func TestMountedUnderAPrefix(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("page")) })
		s, err := server.New(rules, server.Options{Handler: page, Logger: quiet})
		if err != nil {
			t.Fatal(err)
		}
		mux := http.NewServeMux()
		mux.Handle("/games/one/", s)
		web := httptest.NewServer(mux)
		defer web.Close()
		udp, err := net.ListenPacket("udp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		if err := s.StartUDP(udp, server.UDPOptions{}); err != nil {
			t.Fatal(err)
		}
		r := &rig{Server: s, t: t, url: web.URL + "/games/one", transport: transport}
		r.plays(r.join(client.Options{}))
		for path, want := range map[string]string{"index.html": "page", "healthz": "ok", "tactus/schema": `"ship"`} {
			if _, body := get(mux, "/games/one/"+path); !strings.Contains(body, want) {
				t.Errorf("%s: %q", path, body)
			}
		}
		now, cancel := context.WithCancel(t.Context())
		cancel()
		if err := s.Shutdown(now); err != nil || s.Stats().Zones != 0 {
			t.Errorf("%v, with %d zones", err, s.Stats().Zones)
		}
	})
}

func TestFallsBackWhenUDPIsBlocked(t *testing.T) {
	t.Parallel()
	hole, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer hole.Close()
	for want, o := range []server.ListenOptions{{NoUDP: true}, {PublicUDPAddr: hole.LocalAddr().String()}} {
		o.Drain = -1
		r := listen(t, rules, server.Options{}, o)
		c := r.join(client.Options{})
		r.plays(c)
		if s := read(c, (*tactus.Replica).Stats); s.Transport != "websocket" || s.Fallbacks != 1 || r.Stats().Fallbacks != uint64(want) {
			t.Errorf("on %s; the client counts %d, and the server %d", s.Transport, s.Fallbacks, r.Stats().Fallbacks)
		}
	}
}

// certify writes a new certificate and key, and returns what trusts only those.
func certify(t *testing.T, certFile, keyFile string, modified time.Time) *tls.Config {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	private, _ := x509.MarshalPKCS8PrivateKey(key)
	for name, block := range map[string]*pem.Block{certFile: {Type: "CERTIFICATE", Bytes: der}, keyFile: {Type: "PRIVATE KEY", Bytes: private}} {
		if os.WriteFile(name, pem.EncodeToMemory(block), 0o600) != nil || os.Chtimes(name, modified, modified) != nil {
			t.Fatalf("cannot write %s", name)
		}
	}
	cert, _ := x509.ParseCertificate(der)
	roots := x509.NewCertPool()
	roots.AddCert(cert)
	return &tls.Config{RootCAs: roots}
}

func TestCertificatesReload(t *testing.T) {
	onBoth(t, func(t *testing.T, transport string) {
		certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
		old := certify(t, certFile, keyFile, time.Unix(1000, 0))
		r := listen(t, rules, server.Options{}, server.ListenOptions{CertFile: certFile, KeyFile: keyFile, Drain: -1}).over(transport)
		before := r.join(client.Options{TLS: old})
		renewed := certify(t, certFile, keyFile+".not-yet", time.Unix(2000, 0))
		r.join(client.Options{TLS: old})
		// The key becomes usable with no change of time or size, as when its owner is mended.
		if err := errors.Join(os.Rename(keyFile+".not-yet", keyFile), os.Chtimes(keyFile, time.Time{}, time.Unix(1000, 0))); err != nil {
			t.Fatal(err)
		}
		r.join(client.Options{TLS: renewed})
		r.join(client.Options{TLS: certify(t, certFile, keyFile, time.Unix(3000, 0))})
		r.refused(client.Options{TLS: old}, "unreachable", "certificate")
		r.plays(before)
	})
}
