package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/examples/arena"
	"github.com/tactus-netcode/tactus/netsim"
)

// startDemo runs the demo until the test ends, and returns the URL that it printed.
func startDemo(t *testing.T, flags ...string) (url string) {
	t.Helper()
	ctx, interrupt := context.WithCancel(context.Background())
	printed, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- run(ctx, append([]string{"demo", "--addr=127.0.0.1:0"}, flags...), stdout, t.Output())
		stdout.Close()
	}()
	t.Cleanup(func() {
		interrupt()
		if <-status != 0 {
			t.Error("an interrupted demo has a status other than 0")
		}
	})
	line, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		t.Fatalf("the demo printed no URL: %v", err)
	}
	return strings.TrimSpace(line[strings.Index(line, "http://"):])
}

// awaitPage polls until a page of the demo has some text.
func awaitPage(t *testing.T, url, want string) {
	t.Helper()
	for timeout, poll := time.After(time.Minute), time.Tick(10*time.Millisecond); ; {
		response, err := http.Get(url)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode == http.StatusOK && strings.Contains(string(body), want) {
			return
		}
		select {
		case <-poll:
		case <-timeout:
			t.Fatalf("%s: %s, without %q:\n%s", url, response.Status, want, body)
		}
	}
}

func TestDemoServesItsPageAndItsBotsAreRealClients(t *testing.T) {
	for transport, flags := range map[string][]string{"webtransport": {"--bots=2"}, "websocket": {"--bots=2", "--no-udp"}} {
		t.Run(transport, func(t *testing.T) {
			url := startDemo(t, flags...)
			awaitPage(t, url, "<canvas")
			awaitPage(t, url+"/bundle.js", "WebTransport")
			awaitPage(t, url+"/healthz", "")
			awaitPage(t, url+"/metrics", "\ntactus_ticks_total ")
			awaitPage(t, url+"/metrics", "\ntactus_players 2\n")
			if transport == "websocket" {
				awaitPage(t, url+"/metrics", `tactus_sessions{transport="websocket"} 2`)
			}
		})
	}
}

func TestDemoDegradesByItsFlagUnlessTheURLNamesALink(t *testing.T) {
	url := startDemo(t, "--bots=0", "--link=100ms")
	for query, least := range map[string]time.Duration{"": 100 * time.Millisecond, "?link=250ms": 250 * time.Millisecond} {
		c, err := client.Dial(t.Context(), url+query, arena.Game, client.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if err := c.WaitSynchronised(t.Context()); err != nil {
			t.Error(err)
		}
		c.Do(func(r *tactus.Replica) {
			if rtt := r.Stats().Clock.RTT; rtt < least {
				t.Errorf("%q: a round trip of %v, want at least %v", query, rtt, least)
			}
		})
		c.Close()
	}
	_, err := client.Dial(t.Context(), url+"?link=pigeon", arena.Game, client.Options{})
	if refusal := new(tactus.CloseError); !errors.As(err, &refusal) || !strings.Contains(refusal.Reason, "pigeon") {
		t.Errorf("an unknown link gave %v", err)
	}
}

func TestDemoLinkIsReadAsTyped(t *testing.T) {
	wifi, _ := netsim.Named("wifi")
	plain := netsim.Link{RTT: 150 * time.Millisecond}
	for typed, want := range map[string]netsim.Link{"": {}, " WiFi": wifi, "150ms": plain, "150 MS": plain, "0.15s": plain} {
		if got, err := demoLink(typed); got != want || err != nil {
			t.Errorf("%q is %+v, %v", typed, got, err)
		}
	}
}

func TestDemoRefusesInOneLine(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	for flag, cause := range map[string]string{
		"--addr=" + taken.Addr().String(): "in use",
		"--addr=127.0.0.1:99999":          "99999",
		"--bots=-1":                       "--bots",
		"--bots=many":                     "--bots",
		"--link=pigeon":                   "satellite",
		"--link=150":                      "150ms",
		"--link=1h":                       "round trip",
	} {
		var stdout, stderr strings.Builder
		status := run(t.Context(), []string{"demo", flag}, &stdout, &stderr)
		if said := stderr.String(); status == 0 || stdout.Len() > 0 || strings.Count(said, "\n") != 1 || !strings.Contains(said, cause) {
			t.Errorf("%s: status %d and %q, want one line about %q", flag, status, said, cause)
		}
	}
}

func TestAnAddressAsPeopleTypeIt(t *testing.T) {
	for typed, want := range map[string]string{
		"9000": "127.0.0.1:9000", ":9000": ":9000", " HTTP://Localhost:9000/": "localhost:9000", "[::1]:0": "[::1]:0",
	} {
		if got, err := listenAddress(typed); got != want || err != nil {
			t.Errorf("%q reads as %q, with %v", typed, got, err)
		}
	}
}
