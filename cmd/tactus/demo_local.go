package main

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// localOnly answers only direct requests from this machine. A proxy or a tunnel connects from loopback
// too, on behalf of anyone.
func localOnly(private http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		peer, _ := netip.ParseAddrPort(r.RemoteAddr)
		if !peer.Addr().IsLoopback() || !namesThisMachine(r.Host) || isProxied(r) {
			http.Error(w, "this page answers only on loopback, and not through a proxy", http.StatusForbidden)
			return
		}
		private.ServeHTTP(w, r)
	})
}

// namesThisMachine is false for a public name that a proxy has passed on, or that a web page has pointed at loopback.
func namesThisMachine(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	addr, _ := netip.ParseAddr(name)
	return addr.IsLoopback() || addr.IsUnspecified() || strings.EqualFold(name, "localhost")
}

func isProxied(r *http.Request) bool {
	for name := range r.Header {
		if strings.HasPrefix(name, "X-Forwarded-") || slices.Contains([]string{"Forwarded", "Via", "X-Real-Ip"}, name) {
			return true
		}
	}
	// Left to its defaults, nginx adds no header, but gives itself away by speaking HTTP/1.0.
	return !r.ProtoAtLeast(1, 1)
}
