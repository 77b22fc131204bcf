package savecodec

// The keys of a store.
const (
	// ZoneKey and ProfileKey are followed by a zone's name and an account.
	ZoneKey    = "zone/"
	ProfileKey = "profile/"
	// GameKey holds the name of the store's game, as plain text.
	GameKey = "game"
)
