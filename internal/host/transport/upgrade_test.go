//go:build !js

package transport

import (
	"bufio"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// ginWriter keeps a status to itself until the body begins, as Gin's writer does.
type ginWriter struct {
	http.ResponseWriter
	status  int
	written bool
}

func (w *ginWriter) WriteHeader(status int) { w.status = status }

func (w *ginWriter) WriteHeaderNow() {
	if !w.written {
		w.written = true
		w.ResponseWriter.WriteHeader(w.status)
	}
}

func (w *ginWriter) Write(b []byte) (int, error) {
	w.WriteHeaderNow()
	return w.ResponseWriter.Write(b)
}

func (w *ginWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	w.written = true
	return w.ResponseWriter.(http.Hijacker).Hijack()
}

type unwrapper struct{ http.ResponseWriter }

func (u unwrapper) Unwrap() http.ResponseWriter { return u.ResponseWriter }

// opaqueWriter passes on Hijack, and hides what it wraps.
type opaqueWriter struct {
	http.ResponseWriter
	http.Hijacker
}

func TestWebSocketConnectsThroughWrappedWriters(t *testing.T) {
	gin := func(w http.ResponseWriter) *ginWriter { return &ginWriter{ResponseWriter: w, status: http.StatusOK} }
	for name, wrap := range map[string]func(http.ResponseWriter) http.ResponseWriter{
		"gin":             func(w http.ResponseWriter) http.ResponseWriter { return gin(w) },
		"unwrap":          func(w http.ResponseWriter) http.ResponseWriter { return unwrapper{w} },
		"unwrap over gin": func(w http.ResponseWriter) http.ResponseWriter { return unwrapper{unwrapper{gin(w)}} },
		"opaque over gin": func(w http.ResponseWriter) http.ResponseWriter {
			inner := gin(w)
			return opaqueWriter{inner, inner}
		},
	} {
		t.Run(name, func(t *testing.T) {
			client, server := pair(t, setup{kind: WebSocket, noUDP: true, wrap: wrap})
			serve(server)
			server.SendReliable([]byte("welcome"))
			if got := within(t, serve(client).messages); string(got.bytes) != "welcome" {
				t.Errorf("got %q", got.bytes)
			}
		})
	}
}

func TestAnUpgradeMayHaveTokensThatAProxyHasAdded(t *testing.T) {
	r := upgradeRequest()
	r.Header["Connection"] = []string{"keep-alive", "Upgrade"}
	r.Header["Upgrade"] = []string{"h2c, WebSocket"}
	conn, err := upgrade(&script{sends: strings.NewReader("")}, r, serverLimits(ServerOptions{}))
	if err != nil {
		t.Fatal(err)
	}
	_ = conn.Serve(nil)
	<-conn.gone.Done()
}

func TestARequestThatIsNoUpgradeIsToldSo(t *testing.T) {
	w := httptest.NewRecorder()
	_, err := upgrade(w, httptest.NewRequest(http.MethodGet, "/", nil), serverLimits(ServerOptions{}))
	if err == nil || w.Code != http.StatusUpgradeRequired {
		t.Errorf("the answer is %d, and the error %v", w.Code, err)
	}
}
