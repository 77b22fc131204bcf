package server

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/tactus-netcode/tactus/internal/host/transport"
)

// addressOf returns what a request counts against, which is not valid if it is exempt.
func addressOf(r *http.Request, kind transport.Kind, proxies []netip.Prefix) netip.Prefix {
	addr := parseAddress(r.RemoteAddr)
	if !addr.IsValid() {
		// The peer of a Unix socket has no address, and is on this machine.
		addr = netip.IPv6Loopback()
	}
	// Each proxy appends its own peer. What stands before the last believed entry is the client's own claim.
	for _, hop := range slices.Backward(forwardedFor(r, kind)) {
		if !addr.IsLoopback() && !slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(addr) }) {
			break
		}
		peer := parseAddress(hop)
		if !peer.IsValid() {
			// Clients that a proxy does not name share its limits, even on loopback.
			return networkOf(addr)
		}
		addr = peer
	}
	if addr.IsLoopback() {
		return netip.Prefix{}
	}
	return networkOf(addr)
}

// forwardedFor returns the entries of X-Forwarded-For. No proxy writes one on WebTransport, so there it is a claim.
func forwardedFor(r *http.Request, kind transport.Kind) []string {
	header := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	if header == "" || kind == transport.WebTransport {
		return nil
	}
	return strings.Split(header, ",")
}

// networkOf returns an IPv4 address itself, and the /64 of an IPv6 one.
func networkOf(addr netip.Addr) netip.Prefix {
	prefix, _ := addr.Prefix(min(addr.BitLen(), 64))
	return prefix
}

func parseAddress(text string) netip.Addr {
	text = strings.TrimSpace(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr().Unmap()
	}
	addr, _ := netip.ParseAddr(strings.Trim(text, "[]"))
	return addr.Unmap()
}
