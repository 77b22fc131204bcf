package server_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A peer is a connection that says what a test tells it to. It reads only as far as the test does.
type peer struct {
	transport.Conn
	rig    *rig
	frames chan []byte
}

func (r *rig) peer() *peer {
	r.t.Helper()
	conn, err := transport.Dial(r.t.Context(), r.url, transport.DialOptions{Transport: transport.Kind(r.transport)})
	if err != nil {
		r.t.Fatal(err)
	}
	p := &peer{Conn: conn, rig: r, frames: make(chan []byte)}
	var reading sync.WaitGroup
	reading.Go(func() {
		_ = conn.Serve(func(b []byte, _ bool) {
			select {
			case p.frames <- slices.Clone(b):
			case <-r.t.Context().Done():
			}
		})
	})
	r.t.Cleanup(func() { conn.Close(); reading.Wait() })
	return p
}

func (p *peer) hello(change func(*wire.Hello)) *peer {
	out := wire.ClientEnvelope{HasHello: true, Hello: wire.Hello{
		MinVersion: wire.Version, MaxVersion: wire.Version, Capabilities: []string{wire.CapabilityClockSync},
	}}
	if change != nil {
		change(&out.Hello)
	}
	p.SendReliable(out.Append(nil))
	return p
}

func (p *peer) await(wanted func(*wire.ServerEnvelope) bool) *wire.ServerEnvelope {
	p.rig.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		var in wire.ServerEnvelope
		if err := in.Unmarshal(receive(p.rig.t, p.frames)); err != nil {
			p.rig.t.Fatal(err)
		}
		if wanted(&in) {
			return &in
		}
		if in.HasGoodbye {
			p.rig.t.Fatalf("the server said goodbye: %+v", in.Goodbye)
		}
	}
	p.rig.t.Fatal("the envelope never came")
	return nil
}

func (p *peer) welcomed() *wire.ServerEnvelope {
	p.rig.t.Helper()
	return p.await(func(e *wire.ServerEnvelope) bool { return e.HasWelcome })
}

func (p *peer) toldGoodbye(code, reason string) {
	p.rig.t.Helper()
	why := p.await(func(e *wire.ServerEnvelope) bool { return e.HasGoodbye }).Goodbye
	closedWith(p.rig.t, &tactus.CloseError{Code: why.Code, Reason: why.Reason}, code, reason)
}

func serve(h http.Handler, r *http.Request) (status int, body string) {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w.Code, w.Body.String()
}

func get(h http.Handler, path string) (status int, body string) {
	return serve(h, httptest.NewRequest(http.MethodGet, path, nil))
}
