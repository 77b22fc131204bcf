//go:build !js

package transport

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
)

// origins decides which pages may connect.
type origins struct {
	patterns []*regexp.Regexp
	allow    func(origin string) bool
	secret   string
}

func newOrigins(patterns []string, allow func(string) bool) (*origins, error) {
	o := &origins{allow: allow, secret: rand.Text()}
	for _, typed := range patterns {
		scheme, host, found := strings.Cut(strings.ToLower(strings.TrimSpace(typed)), "://")
		if !found {
			scheme, host = "*", scheme
		}
		host = strings.TrimRight(host, "/")
		if host == "" || strings.ContainsAny(host, "/?#, ") {
			return nil, fmt.Errorf("%q is not an origin, such as https://example.com or *.example.com", typed)
		}
		// Browsers leave out a default port.
		host = strings.TrimSuffix(host, map[string]string{"http": ":80", "https": ":443"}[scheme])
		glob := strings.ReplaceAll(regexp.QuoteMeta(scheme+"://"+host), `\*`, `[^/]*`)
		o.patterns = append(o.patterns, regexp.MustCompile("(?i)^"+glob+"$"))
	}
	return o, nil
}

// allows reports whether r comes from no page, from a page of the host that it asks for, or from a listed one.
func (o *origins) allows(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" || strings.EqualFold(pageOf(r).Host, r.Host) {
		return true
	}
	for _, pattern := range o.patterns {
		if pattern.MatchString(origin) {
			return true
		}
	}
	return o.allow != nil && o.allow(origin)
}

// pass is proof that infoRoute was reached at host. A WebTransport request names the
// UDP address, and what lies between a page and this server (a proxy, a port
// mapping) is unknown, so only the pass shows that the page's origin is the game's.
func (o *origins) pass(host string) string {
	mac := hmac.New(sha256.New, []byte(o.secret))
	mac.Write([]byte(strings.ToLower(host)))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// allowsUDP is allows for WebTransport. A program outside a browser can get a pass for any host, so a pass alone is
// not enough: the request must also be for the page's own host name, unless the server's offer named another.
func (o *origins) allowsUDP(r *http.Request, offeredHost func(pageName string) string) bool {
	page := pageOf(r)
	if hmac.Equal([]byte(path.Base(r.URL.Path)), []byte(o.pass(page.Host))) &&
		(offeredHost(page.Hostname()) != "" || strings.EqualFold(page.Hostname(), hostname(r))) {
		return true
	}
	return o.allows(r)
}

// pageOf returns the origin of r, empty if it has none that parses.
func pageOf(r *http.Request) *url.URL {
	if page, err := url.Parse(r.Header.Get("Origin")); err == nil {
		return page
	}
	return new(url.URL)
}

func hostname(r *http.Request) string { return (&url.URL{Host: r.Host}).Hostname() }
