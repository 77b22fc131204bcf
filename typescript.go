package tactus

import "github.com/tactus-netcode/tactus/internal/generate"

// TypeScript returns a module of the game's types for the npm package: an interface for each struct, one for the whole
// game to pass to connect, and the hash of the schema. It is what `tactus types` writes, without a running server, so
// that go generate can keep the file up to date. It puts the game in use: declare everything first.
func (g *Game) TypeScript() string {
	text, err := generate.Generate(g.core().Schema())
	if err != nil {
		panic("tactus: " + err.Error()) // no client could read this game's schema either
	}
	return text
}
