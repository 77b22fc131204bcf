package server

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/tactus-netcode/tactus/internal/transport"
)

// addressOf returns what a request counts against, which is not valid if it is exempt.
func addressOf(r *http.Request, _ transport.Kind, proxies []netip.Prefix) netip.Prefix {
	addr := parseAddress(r.RemoteAddr)
	// Each proxy appends its own peer. What stands before the last believed entry is the client's own claim.
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		peer := parseAddress(hop)
		if !peer.IsValid() || !slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(addr) }) {
			break
		}
		addr = peer
	}
	if addr.IsLoopback() {
		return netip.Prefix{}
	}
	prefix, _ := addr.Prefix(min(addr.BitLen(), 64))
	return prefix
}

func parseAddress(text string) netip.Addr {
	text = strings.TrimSpace(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr().Unmap()
	}
	addr, _ := netip.ParseAddr(text)
	return addr.Unmap()
}
