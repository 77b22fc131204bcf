// Package storekey names the keys that a server keeps in a store.
package storekey

const (
	// Zone is followed by a zone's name.
	Zone = "zone/"
	// Profile is followed by an account.
	Profile = "profile/"
	// Game holds the name of the store's game, as plain text.
	Game = "game"
)
