package crashtest

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/server"
)

// Patience is how long to wait for what should take moments, on however busy a machine.
const Patience = time.Minute

const childArgument = "TACTUS_CRASHTEST_CHILD"

// Main is a TestMain. In a process that [Start] made, it calls serve with Start's argument in place of the tests. The
// context ends when the parent does.
func Main(m *testing.M, serve func(ctx context.Context, argument string) error) {
	argument, isChild := os.LookupEnv(childArgument)
	if !isChild {
		os.Exit(m.Run())
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	if err := serve(ctx, argument); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Options returns server options in which a token is its account, saves are frequent, and only trouble is logged.
func Options() server.Options {
	return server.Options{
		Authenticate: func(_ context.Context, token string) (string, error) { return token, nil },
		SaveEvery:    100 * time.Millisecond,
		Logger:       slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
}

// Listen returns options for a free port on loopback, which tell [Start] the URL.
func Listen() server.ListenOptions {
	return server.ListenOptions{Addr: "127.0.0.1:0", OnListen: func(url string) { fmt.Println(url) }}
}

// A Process is a server that runs in a copy of the test's own program.
type Process struct {
	URL string
	// Signal sends it a signal.
	Signal func(os.Signal) error
	// Wait returns once it has gone. The error has what it logged.
	Wait func() error
}

// Start runs the function that [Main] was given, and waits for its URL. The process is killed when the test ends.
func Start(t testing.TB, argument string) *Process {
	t.Helper()
	var log bytes.Buffer
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), childArgument+"="+argument)
	child.Stderr = &log
	// The pipe stays open for as long as this process lives.
	if _, err := child.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	out, err := child.StdoutPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	p := &Process{Signal: child.Process.Signal, Wait: sync.OnceValue(func() error {
		if err := child.Wait(); err != nil {
			return fmt.Errorf("%w\n%s", err, &log)
		}
		return nil
	})}
	t.Cleanup(func() {
		if err := p.Kill(); err != nil && strings.Contains(err.Error(), "DATA RACE") {
			t.Error(err)
		}
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatalf("the server did not start: %v", p.Kill())
	}
	p.URL = strings.TrimSpace(line)
	return p
}

// Kill sends SIGKILL, and returns as Wait does.
func (p *Process) Kill() error {
	_ = p.Signal(os.Kill) // it may have gone already
	return p.Wait()
}

// Play has a [Ledger.TradingBot] join and play until ctx ends, or its client closes. The token is its account.
// It does not wait for its goodbye to reach a server that may have been killed.
func (l *Ledger) Play(ctx context.Context, url string, o client.Options, seed uint64) error {
	c, err := client.Dial(ctx, url, Game, o)
	if err != nil {
		return err
	}
	err = c.Run(ctx, 200, l.TradingBot(o.Token, seed))
	// A reply that has arrived is acknowledged, even if no frame has seen it.
	c.Do(func(*tactus.Replica) {})
	go c.Close()
	return err
}

// Await reports whether the players see so many more commits and crossings within [Patience].
func (l *Ledger) Await(commits, crossings int) bool {
	fromCommits, fromCrossings := l.Counts()
	timeout := time.After(Patience)
	polls := time.NewTicker(time.Millisecond)
	defer polls.Stop()
	for {
		if c, x := l.Counts(); c >= fromCommits+commits && x >= fromCrossings+crossings {
			return true
		}
		select {
		case <-polls.C:
		case <-timeout:
			return false
		}
	}
}
