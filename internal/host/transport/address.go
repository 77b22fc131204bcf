package transport

import (
	"fmt"
	"net/url"
	"strings"
)

// Routes under a game's URL. The last is on UDP, and is followed by the result of origins.pass.
const (
	infoRoute         = "/tactus/info"
	webSocketRoute    = "/tactus/ws"
	webTransportRoute = "/tactus/wt/"
)

// ParseURL reads a game's URL as people type it, and returns it with the scheme
// http or https, its query, and neither a trailing slash nor a fragment.
func ParseURL(typed string) (*url.URL, error) {
	text := strings.TrimSpace(typed)
	if before, _, _ := strings.Cut(text, "?"); !strings.Contains(before, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("not a game's URL, such as http://localhost:8080: %w", err)
	}
	switch u.Scheme {
	case "http", "ws":
		u.Scheme = "http"
	case "https", "wss":
		u.Scheme = "https"
	default:
		return nil, fmt.Errorf("a game's URL starts with http:// or https://, not %s://", u.Scheme)
	}
	if u.Hostname() == "" {
		if u.Port() == "" {
			return nil, fmt.Errorf("%q names no host: a game's URL is like http://localhost:8080", typed)
		}
		u.Host = "localhost" + u.Host
	}
	u.Path, u.RawPath = strings.TrimRight(u.Path, "/"), strings.TrimRight(u.RawPath, "/")
	u.Fragment = ""
	u.RawFragment = ""
	return u, nil
}

// under returns the URL of a route under the game's.
func under(game *url.URL, route string) *url.URL {
	u := *game
	u.Path = game.Path + route
	u.RawPath = game.EscapedPath() + route
	return &u
}

// shown is the game's URL for messages: without the query, which may hold a token.
func shown(game *url.URL) string { return game.Scheme + "://" + game.Host + game.EscapedPath() }
