// Package server runs a game's zones on the real clock, for clients on WebTransport and WebSocket.
//
// [New] makes a [Server], and [Server.ListenAndServe] runs it. A Server is also an [http.Handler], to mount under any
// prefix of your own HTTP server; [Server.StartUDP] and [Server.Shutdown] then do the rest.
package server

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/internal/admission"
	"github.com/tactus-netcode/tactus/internal/budget"
	"github.com/tactus-netcode/tactus/internal/clusterapi"
	"github.com/tactus-netcode/tactus/internal/host/capture"
	"github.com/tactus-netcode/tactus/internal/host/realtime"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// A Server hosts the zones of one game. Its methods are safe for concurrent use.
type Server struct {
	rules     *zone.Rules
	options   Options
	transport *transport.Server
	gate      *admission.Gate
	locks     keylock.Table
	cluster   clusterapi.Cluster // nil for a server that stands alone
	log       *logQueue
	capture   *capture.Writer
	timings   timings
	queued    *budget.Pool
	offersUDP atomic.Bool

	// stopping is done once Shutdown has been called. No zone opens after that. stopped is done once it has returned.
	stopping, stopped context.Context
	stop, finish      context.CancelFunc

	mu          sync.Mutex
	zones       map[string]*zoneRunner
	connections map[*connection]struct{}
	perAddress  struct{ connections, zones, players addressCounts }
	stuck       stuckRuns
	watching    bool  // the watchdog has a round planned
	stats       Stats // with the counters of ended zones only
	// endedKindBytes is what the zones that have ended sent of each of the game's kinds.
	endedKindBytes []uint64
}

// New returns a server, or says what is wrong with the rules or the options. It does not listen yet.
func New(rules tactus.Rules, o Options) (*Server, error) {
	core, err := zone.RulesOf(rules)
	if err != nil {
		return nil, err
	}
	if err := o.complete(); err != nil {
		return nil, err
	}
	s := &Server{
		rules: core, options: o, log: &logQueue{handler: o.Logger.Handler()}, timings: newTimings(),
		queued: budget.NewPool(o.Limits.QueuedBytes),
		zones:  map[string]*zoneRunner{}, connections: map[*connection]struct{}{},
		endedKindBytes: make([]uint64, len(core.Game.Kinds())),
	}
	if err := s.prepareSaves(); err != nil {
		return nil, err
	}
	s.transport, err = s.newTransport()
	if err != nil {
		return nil, err
	}
	s.capture, err = capture.FromEnvironment("server")
	if err != nil {
		return nil, err
	}
	s.stopping, s.stop = context.WithCancel(context.Background())
	s.stopped, s.finish = context.WithCancel(context.Background())
	if err := s.attach(); err != nil {
		return nil, err
	}
	s.gate = s.newGate()
	if err := s.listenToCluster(); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Server) newGate() *admission.Gate {
	o := &s.options
	gate := admission.Options{
		Rules: s.rules, Authenticate: o.Authenticate, AllowZone: o.AllowZone,
		Now: realtime.Now, Start: time.Now().Add(realtime.Until(0)), Secret: secret, TicketKey: secret(),
		SavedZones: o.Limits.SavedZones, ClosedZones: o.Limits.Zones, Queued: s.queued,
	}
	if s.cluster != nil {
		gate.TicketKey = s.cluster.TicketKey()
	}
	if s.rules.Game.Saves() {
		gate.Store = o.Store
	}
	return admission.New(gate)
}

// ServeHTTP answers the paths that end in tactus/info, tactus/ws, tactus/schema and healthz. Any other goes to
// [Options.Handler].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// http.StripPrefix may have taken the leading slash.
	switch path := "/" + r.URL.Path; {
	case transport.Handles(r):
		s.transport.ServeHTTP(w, r)
	case strings.HasSuffix(path, "/tactus/schema"):
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, s.rules.Game.Schema())
	case strings.HasSuffix(path, "/healthz"):
		if fault := s.health(r.Context()); fault != "" {
			http.Error(w, fault, http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	default:
		s.options.Handler.ServeHTTP(w, r)
	}
}

// health returns why the server should be sent no players, in words that anyone may read, or "".
func (s *Server) health(ctx context.Context) (fault string) {
	// A load balancer waits little longer.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	s.mu.Lock()
	stuck := s.stuck.total
	s.mu.Unlock()
	switch {
	case s.stopping.Err() != nil:
		return "shutting down"
	case s.cluster != nil && !s.cluster.Live():
		return clusterapi.ErrCutOff.Error()
	case stuck >= maxStuck:
		return "too many zones are stuck in the game's code"
	case s.gate.CheckStore(ctx) != nil:
		return "the store is failing"
	}
	return ""
}
