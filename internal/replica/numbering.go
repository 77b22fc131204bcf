package replica

import (
	"cmp"

	"github.com/tactus-netcode/tactus/internal/game"
)

// A serverGame is the game as one server declares it. That may have more events and messages than the client's, and so
// number them differently. The wire, the outbox and a saved session always have the server's numbers.
type serverGame struct {
	*game.Game
	// These pair the declarations that both have. They are empty if the two games are one.
	toClient, toServer map[*game.Payload]*game.Payload
}

func newServerGame(server, client *game.Game) *serverGame {
	g := &serverGame{Game: server, toClient: map[*game.Payload]*game.Payload{}, toServer: map[*game.Payload]*game.Payload{}}
	if server != client {
		g.pair(server.Events(), client.Events())
		g.pair(server.Messages(), client.Messages())
	}
	return g
}

func (g *serverGame) pair(server, client []*game.Payload) {
	for _, ours := range client {
		theirs := findSame(server, ours)
		g.toClient[theirs] = ours
		g.toServer[ours] = theirs
	}
}

// forClient returns the client's declaration of one of the server's. One that the client lacks is returned as it is:
// no callback can be listening for that.
func (g *serverGame) forClient(p *game.Payload) *game.Payload { return cmp.Or(g.toClient[p], p) }

// forServer returns the server's declaration of one of the client's.
func (g *serverGame) forServer(p *game.Payload) *game.Payload { return cmp.Or(g.toServer[p], p) }

// findSame returns the declaration in a list that travels exactly as p does, or nil.
func findSame(list []*game.Payload, p *game.Payload) *game.Payload {
	for _, other := range list {
		if other.Name == p.Name && other.Hash() == p.Hash() {
			return other
		}
	}
	return nil
}
