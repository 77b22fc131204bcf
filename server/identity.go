package server

import (
	"context"
	"log/slog"
	"strings"

	"github.com/tactus-netcode/tactus/internal/engine"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// identify establishes who a hello is from and that it may join the zone, or else refuses the connection.
func (c *connection) identify(ctx context.Context, hello *wire.Hello, zone string) (who engine.Identity, ok bool) {
	s := c.server
	if hello.Ticket != "" {
		moved, err := s.tickets.redeem(hello.Ticket, zone)
		if err == nil {
			return moved, true
		}
		// An outage or a restart is enough to void a ticket. The client then stands where any other would.
		s.count(func(st *Stats) { st.RefusedTickets++ })
		s.log.add(slog.LevelDebug, "ticket refused", slog.String("detail", err.Error()))
	}

	// A function that ignores its context keeps this handshake's place, so such calls cannot pile up. The client is
	// told on time all the same.
	timed, cancel := context.WithTimeout(ctx, s.options.Limits.AuthTimeout)
	defer cancel()
	expire := func() {
		if ctx.Err() == nil {
			why := notNow(engine.CodeTimeout, "the token was not checked within %v", s.options.Limits.AuthTimeout)
			c.refuseAs(why, func(st *Stats) { st.AuthTimeouts++ })
		}
	}
	defer context.AfterFunc(timed, expire)()

	var badToken, badZone error
	var panicked *wire.Goodbye
	if s.options.Authenticate != nil {
		panicked = s.guard("Authenticate", hello.Token, func() { who.Account, badToken = s.options.Authenticate(timed, hello.Token) })
	}
	if s.options.AllowZone != nil && panicked == nil && badToken == nil {
		panicked = s.guard("AllowZone", hello.Token, func() { badZone = s.options.AllowZone(who.Account, zone) })
	}
	switch {
	case timed.Err() != nil:
		expire()
	case panicked != nil:
		c.refuse(panicked)
	case badToken != nil:
		why := refusal(engine.CodeAuth, "the token was refused: %s", redact(badToken.Error(), hello.Token))
		c.refuseAs(why, func(st *Stats) { st.RefusedTokens++ })
	case badZone != nil:
		c.refuseAs(refusal(engine.CodeNoZone, "%v", badZone), func(st *Stats) { st.RefusedNames++ })
	default:
		return who, true
	}
	return who, false
}

// redact takes a token out of text that the game's code wrote.
func redact(text, token string) string {
	// Anything shorter is no secret, and would match parts of words.
	const shortest = 8
	if len(token) < shortest {
		return text
	}
	return strings.ReplaceAll(text, token, "[token]")
}
