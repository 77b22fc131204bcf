package admission

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// readWishes checks all that a client says about itself and the zone that it wants, and adds it to the identity.
func (r *request) readWishes(who *zone.Identity) (refusal *wire.Goodbye) {
	g := r.options.Rules.Game
	hello := r.hello
	isRoomList := protocol.IsRoomList(g, r.name.Text)
	who.Address = r.client.Address
	who.Spectator = hello.Spectate || isRoomList

	var errs [3]error
	who.JoinData, errs[0] = parseData(g, game.JoinData, "join data", hello.JoinData, (*state.Codec).ParseJSON)
	who.Filter, errs[1] = parseData(g, game.Listing, "filter", hello.Filter, (*state.Codec).ParseFilter)
	params := hello.Params
	if r.ticket != nil && r.ticket.From != "" {
		params = r.ticket.Params
	}
	r.params, errs[2] = r.ReadParams(params)
	err := cmp.Or(errs[:]...)
	switch {
	case err != nil:
	case hello.Spectate && (hello.QuickMatch || hello.CreateRoom):
		err = errors.New("a spectator must name the zone that it wants to watch")
	case g.Data(game.Listing) == nil && (hello.QuickMatch || r.name.Text == protocol.RoomListZone && hello.MustExist):
		err = errors.New("the game lists no rooms: declare a listing with tactus.NewListing")
	default:
		return r.readParty(who)
	}
	return protocol.Final(protocol.CodeInvalid, "%v", err)
}

func parseData[T any](g *game.Game, name, noun, text string, parse func(*state.Codec, string) (T, error)) (parsed T, err error) {
	if text == "" {
		return parsed, nil
	}
	declared := g.Data(name)
	if declared == nil {
		return parsed, fmt.Errorf("the %s: the game declares no %s", noun, name)
	}
	err = protocol.CheckData(text)
	if err == nil {
		parsed, err = parse(declared.Codec, text)
	}
	if err != nil {
		return parsed, fmt.Errorf("the %s: %w", noun, err)
	}
	return parsed, nil
}

// ReadParams checks a zone's parameters, and returns them in the one form that equal ones have. Empty stays empty.
func (g *Gate) ReadParams(text string) (string, error) {
	value, err := parseData(g.options.Rules.Game, game.Params, "parameters", text, (*state.Codec).ParseJSON)
	if value == nil {
		return "", err
	}
	whole := protocol.NewData("parameters", value.JSON)
	return whole.JSON, whole.Err
}

// readParty takes the party that a move has made, or else the one that the client names.
func (r *request) readParty(who *zone.Identity) (refusal *wire.Goodbye) {
	queue := protocol.QueueOf(r.options.Rules.Game, r.name.Text)
	// People read a code out to each other.
	code := strings.ToLower(strings.TrimSpace(r.hello.Party))
	size := int(r.hello.PartySize)
	switch {
	case queue == nil && r.hello.MustExist && protocol.NamesQueue(r.name.Text):
		return protocol.Final(protocol.CodeInvalid, "the game has no queue for %q", r.name.Text)
	case queue == nil || who.Party.IsMoved() || code == "" && size <= 1:
	case code == "" || size == 0 || len(code) > protocol.MaxPartyCode:
		return protocol.Final(protocol.CodeInvalid, "a party needs a size, and a code of 1 to %d bytes", protocol.MaxPartyCode)
	case size > queue.Rules.TeamSize:
		return zone.PartyTooLarge(queue, size)
	default:
		who.Party = zone.Party{Code: code, Size: size}
	}
	return nil
}
