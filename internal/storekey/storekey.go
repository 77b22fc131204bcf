// Package storekey names the keys that a server keeps in a store.
package storekey

const (
	// Zone and Profile are followed by a zone's name and an account.
	Zone    = "zone/"
	Profile = "profile/"
	// Game holds the name of the store's game, as plain text.
	Game = "game"
)
