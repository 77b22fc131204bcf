//go:build unix

package cluster_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/tactus-netcode/tactus/cluster"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/tests/crashtest"
	"github.com/tactus-netcode/tactus/internal/tests/freeport"
	"github.com/tactus-netcode/tactus/server"
	"github.com/tactus-netcode/tactus/stats"
)

var full = flag.Bool("full", false, "run the tests of failures at full length, with the default lease and timeouts")

// roleVariable has the test binary run as a NATS server or as a node, so that each is compiled only once.
const roleVariable = "TACTUS_TEST_ROLE"

type role struct {
	// Config is a NATS server's file. The rest is for a node.
	Config           string
	NATS, Name, Addr string
	Lease, Timeout   time.Duration
	AllowLossy       bool
}

// A state is what a node says of itself.
type state struct {
	Zones map[string]stats.Zone
	cluster.Stats
}

func TestMain(m *testing.M) {
	var r role
	if json.Unmarshal([]byte(os.Getenv(roleVariable)), &r) != nil {
		os.Exit(m.Run())
	}
	go func() {
		// The test holds the other end, so no process outlives it.
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(1)
	}()
	run := r.node
	if r.Config != "" {
		run = r.nats
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (r role) nats() error {
	options, err := natsd.ProcessConfigFile(r.Config)
	if err != nil {
		return err
	}
	s, err := natsd.NewServer(options)
	if err != nil {
		return err
	}
	s.ConfigureLogger()
	s.Start()
	s.WaitForShutdown()
	return nil
}

func (r role) node() error {
	ctx := context.Background()
	node, err := cluster.Join(ctx, cluster.Options{
		NATS: r.NATS, Name: r.Name, URL: r.Addr, Lease: r.Lease, NATSOptions: onlyListed, AllowLossy: r.AllowLossy,
	})
	if err != nil {
		return err
	}
	defer node.Close()
	rules := crashtest.Rules()
	rules.Timeout = r.Timeout
	var s *server.Server
	s, err = server.New(rules, server.Options{
		Cluster:      node,
		Authenticate: func(_ context.Context, token string) (string, error) { return token, nil },
		Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_ = json.NewEncoder(w).Encode(state{s.Zones(), node.Stats()})
		}),
	})
	if err != nil {
		return err
	}
	return s.ListenAndServe(ctx, server.ListenOptions{Addr: r.Addr})
}

var onlyListed = []nats.Option{nats.IgnoreDiscoveredServers()}

// A process is a NATS server or a node, which keeps its address when it is started again.
type process struct {
	role
	t   testing.TB
	log string
	cmd *exec.Cmd
}

func spawn(t testing.TB, r role) *process {
	p := &process{role: r, t: t, log: filepath.Join(t.TempDir(), "log")}
	t.Cleanup(func() {
		_ = p.stop(syscall.SIGKILL)
		log, _ := os.ReadFile(p.log)
		if strings.Contains(string(log), "DATA RACE") && r.Config == "" || strings.Contains(string(log), "panic:") {
			t.Errorf("%s has crashed or raced:\n%s", r.Addr, log)
		} else if t.Failed() {
			t.Logf("the log of %s ends:\n%s", r.Addr, log[max(0, len(log)-3000):])
		}
	})
	p.start()
	return p
}

func (p *process) start() {
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	check(p.t, err)
	defer log.Close()
	r, _ := json.Marshal(p.role)
	p.cmd = exec.Command(os.Args[0])
	p.cmd.Env, p.cmd.Stderr = append(os.Environ(), roleVariable+"="+string(r), "GORACE=atexit_sleep_ms=0"), log
	_, err = p.cmd.StdinPipe()
	check(p.t, err)
	check(p.t, p.cmd.Start())
}

func (p *process) signal(s syscall.Signal) { check(p.t, p.cmd.Process.Signal(s)) }

func (p *process) stop(s syscall.Signal) error {
	_ = p.cmd.Process.Signal(s) // it may have been stopped before
	return p.cmd.Wait()
}

func (p *process) state() (s state) {
	answer, err := (&http.Client{Timeout: 5 * time.Second}).Get("http://" + p.Addr)
	if err == nil {
		defer answer.Body.Close()
		_ = json.NewDecoder(answer.Body).Decode(&s)
	}
	return s
}

// startNATS runs three servers with the recommended settings. Each is named for its address.
// Only a loss of power needs the syncs, so a test that is short of time does without.
func startNATS(t testing.TB, syncs bool) (servers []*process, url string) {
	settings, err := os.ReadFile("jetstream.conf")
	check(t, err)
	accounts, err := os.ReadFile("accounts.conf")
	check(t, err)
	if !syncs {
		settings = bytes.Replace(settings, []byte("always"), []byte("2m"), 1)
	}
	routes := []string{freeport.Addr(), freeport.Addr(), freeport.Addr()}
	var urls []string
	for _, route := range routes {
		dir, addr := t.TempDir(), freeport.Addr()
		config := filepath.Join(dir, "nats.conf")
		check(t, os.WriteFile(config, fmt.Appendf(nil, `
			server_name: %[1]q
			listen: %[1]q
			NATS_DATA: %q
			NATS_PASSWORD: unused
			no_auth_user: game
			%s
			%s
			cluster { name: test, listen: %q, routes: ["nats://%s"] }
		`, addr, dir, settings, accounts, route, strings.Join(routes, `", "nats://`)), 0o600))
		servers, urls = append(servers, spawn(t, role{Config: config, Addr: addr})), append(urls, addr)
	}
	for _, addr := range urls {
		await.Until(t, "NATS listens", func() bool {
			conn, err := nats.Connect(addr, onlyListed...)
			conn.Close()
			return err == nil
		})
	}
	return servers, strings.Join(urls, ",")
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
