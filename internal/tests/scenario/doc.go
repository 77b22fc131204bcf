// Package scenario holds the tests that tell whole stories: a game's zones and clients, through the public API, in
// virtual time.
package scenario
