package server_test

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/server"
)

func TestAddressLimitsHoldBehindAnUnlistedProxyOnLoopback(t *testing.T) {
	t.Parallel()
	r := start(t, rules, server.Options{Limits: server.Limits{ConnectionsPerAddress: 1}}).over("websocket")
	r.join(client.Options{})
	r.join(client.Options{})
	target, _ := url.Parse(r.url)
	forward := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		request.RemoteAddr = request.URL.Query().Get("for") + ":1"
		forward.ServeHTTP(w, request)
	}))
	t.Cleanup(proxy.Close)
	r.url = proxy.URL + "?for=192.0.2.1"
	r.join(client.Options{})
	r.refused(client.Options{}, "limit", "from one address")
	r.url = proxy.URL + "?for=192.0.2.2"
	r.join(client.Options{})
}

// bodyPatience is long enough for a busy machine to send the next part of an upload.
const bodyPatience = 2 * time.Second

// trickle writes 30 bytes, over longer than bodyPatience.
func trickle(w io.Writer, flush func()) {
	pace := time.Tick(bodyPatience / 20)
	for range 30 {
		<-pace
		_, _ = io.WriteString(w, "x")
		flush()
	}
}

// bodyRig serves pages that treat a body in different ways, and returns what its certificate needs, if it has one.
func bodyRig(t *testing.T, secure bool) (*rig, *tls.Config) {
	pages := http.NewServeMux()
	pages.HandleFunc("/read", func(w http.ResponseWriter, r *http.Request) {
		n, err := io.Copy(io.Discard, r.Body)
		fmt.Fprintf(w, "%d bytes, timed out: %t", n, errors.Is(err, os.ErrDeadlineExceeded))
	})
	pages.HandleFunc("/flush", func(w http.ResponseWriter, _ *http.Request) { w.(http.Flusher).Flush() })
	pages.HandleFunc("/download", func(w http.ResponseWriter, r *http.Request) {
		trickle(w, w.(http.Flusher).Flush)
		fmt.Fprint(w, " ", r.Context().Err())
	})
	l := server.ListenOptions{Drain: -1}
	var trust *tls.Config
	if secure {
		l.CertFile = filepath.Join(t.TempDir(), "cert.pem")
		l.KeyFile = filepath.Join(t.TempDir(), "key.pem")
		trust = certify(t, l.CertFile, l.KeyFile, time.Now())
	}
	return listen(t, rules, server.Options{Handler: pages, Limits: server.Limits{HelloTimeout: bodyPatience}}, l), trust
}

func TestABodyThatNeverComesIsTimedOut(t *testing.T) {
	t.Parallel()
	conns := map[string]net.Conn{}
	for _, secure := range []bool{false, true} {
		r, trust := bodyRig(t, secure)
		_, addr, _ := strings.Cut(r.url, "://")
		for _, line := range []string{"GET /tactus/info", "GET /tactus/ws", "POST /healthz", "POST /read", "POST /flush", "POST /none", "OPTIONS *"} {
			for _, rest := range []string{"Content-Length: 100\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\n5\r\nab"} {
				conn, err := net.Dial("tcp", addr)
				if err != nil {
					t.Fatal(err)
				}
				if secure {
					conn = tls.Client(conn, &tls.Config{RootCAs: trust.RootCAs, ServerName: "127.0.0.1"})
				}
				defer conn.Close()
				request := line + " HTTP/1.1\r\nHost: game\r\n" + rest
				if _, err := io.WriteString(conn, request); err != nil {
					t.Fatal(err)
				}
				conns[r.url+" "+request] = conn
			}
		}
	}
	deadline := time.Now().Add(patience / 2)
	for name, conn := range conns {
		_ = conn.SetReadDeadline(deadline)
		if _, err := io.ReadAll(conn); errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("still open: %q", name)
		}
	}
}

func TestOnlyABodyThatStopsIsTimedOut(t *testing.T) {
	t.Parallel()
	type result struct{ name, got, want string }
	results := make(chan result, 15)
	var asked int
	var stillPlays []func()
	for _, protocol := range []string{"http", "https", "h2"} {
		r, trust := bodyRig(t, protocol != "http")
		player := r.over("websocket").join(client.Options{TLS: trust})
		stillPlays = append(stillPlays, func() {
			r.plays(player)
			if drops := r.Stats().Drops; drops > 0 {
				t.Errorf("%s: the WebSocket dropped %d times", protocol, drops)
			}
		})
		web := &http.Client{Timeout: patience, Transport: &http.Transport{TLSClientConfig: trust.Clone(), ForceAttemptHTTP2: protocol == "h2"}}
		defer web.CloseIdleConnections()
		post := func(path string, body io.Reader, want string) {
			asked++
			go func() {
				response, err := web.Post(r.url+path, "text/plain", body)
				if err != nil {
					results <- result{protocol + path, err.Error(), want}
					return
				}
				defer response.Body.Close()
				got, _ := io.ReadAll(response.Body)
				results <- result{protocol + path, string(got), want}
			}()
		}
		slow, upload := io.Pipe()
		go func() {
			defer upload.Close()
			trickle(upload, func() {})
		}()
		post("/read", slow, "30 bytes, timed out: false")
		stopped, never := io.Pipe()
		defer never.Close()
		post("/read", stopped, "0 bytes, timed out: true")
		post("/download", nil, strings.Repeat("x", 30)+" <nil>")
		post("/download", strings.NewReader(strings.Repeat("unread", 5000)), strings.Repeat("x", 30)+" <nil>")
	}
	for range asked {
		if r := receive(t, results); r.got != r.want {
			t.Errorf("%s: got %q, want %q", r.name, r.got, r.want)
		}
	}
	for _, check := range stillPlays {
		check()
	}
}

func TestHeadersAreBounded(t *testing.T) {
	t.Parallel()
	r := start(t, rules, server.Options{})
	for size, want := range map[int]int{60 << 10: http.StatusOK, 80 << 10: http.StatusRequestHeaderFieldsTooLarge} {
		request, _ := http.NewRequest(http.MethodGet, r.url+"/healthz", nil)
		request.Header.Set("Cookie", strings.Repeat("x", size))
		request.Close = true
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != want {
			t.Errorf("%d bytes of headers: %s", size, response.Status)
		}
	}
}
