//go:build !js

package transport

// info is the JSON at infoRoute.
type info struct {
	// Tactus is always true. It tells this from a site that answers every path.
	Tactus       bool   `json:"tactus"`
	WebTransport *offer `json:"webtransport,omitempty"`
}

// offer says how to reach WebTransport.
type offer struct {
	// Host is empty for the one in the game's URL.
	Host string `json:"host,omitempty"`
	Port int    `json:"port"`
	// Hashes are SHA-256 of self-made certificates. With none, a client verifies as usual.
	Hashes [][]byte `json:"hashes,omitempty"`
	// Pass ends the URL's path: see origins.pass.
	Pass string `json:"pass"`
}
