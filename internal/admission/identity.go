package admission

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"
	"strings"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// ErrUnavailable marks a passing failure of Authenticate or AllowZone. Package server documents and exports it.
var ErrUnavailable = errors.New("unavailable just now")

// redeem returns the hello's ticket, or nil if it has none that is valid. An outage or a restart is enough to void
// one, and its client then stands where any other would.
func (r *request) redeem() *ticket {
	if r.hello.Ticket == "" {
		return nil
	}
	t, err := r.tickets.redeem(r.calendar(), r.hello.Ticket, r.name)
	if err != nil {
		r.driver.Report(BadTicket, err.Error())
	}
	return t
}

// identify establishes who a hello is from. If it is not ok, the client has been refused.
func (r *request) identify(t *ticket) (who zone.Identity, ok bool) {
	if t != nil && t.wasIssuedWith(r.hello.Token) {
		who = zone.Identity{Account: string(t.Account), Claims: t.Claims}
	} else {
		who, ok = r.authenticate()
		if !ok || t == nil {
			return who, ok
		}
	}
	if who.Account != string(t.Account) || r.hello.Spectate != t.Spectator {
		r.driver.Report(BadTicket, "it is another account's, or a spectator has exchanged it with a player")
		return who, true
	}
	r.ticket = t
	who.From = t.From
	who.Seat = t.Seat
	who.Party = t.Party
	who.Returned = t.Returned
	who.Home = t.Home
	who.Spend = r.spendTicket
	if t.Home != "" {
		who.SendBack = r.sendBack
	}
	return who, true
}

func (r *request) authenticate() (who zone.Identity, ok bool) {
	if r.options.Authenticate == nil {
		return who, true
	}
	answered, err := r.askGame("Authenticate", func(ctx context.Context) (err error) {
		var claims any
		who.Account, err = r.options.Authenticate(game.WithClaims(ctx, &claims), r.hello.Token)
		if err == nil {
			who.Claims, err = r.options.Rules.Game.PackClaims(claims)
		}
		return err
	})
	if answered && err != nil {
		r.refuse(protocol.Final(protocol.CodeAuth, "the token was refused: %s", r.redact(err.Error())), BadToken)
	}
	return who, answered && err == nil
}

// mayJoin asks AllowZone, and keeps its refusal. If that gave no answer, the client has been refused.
func (r *request) mayJoin(account, zone string) (allowed, answered bool) {
	if r.options.AllowZone == nil {
		return true, true
	}
	answered, err := r.askGame("AllowZone", func(context.Context) error { return r.options.AllowZone(account, zone) })
	if err != nil {
		r.disallowed = protocol.Final(protocol.CodeNoZone, "%v", err)
	}
	return answered && err == nil, answered
}

// askGame calls one of the game's functions. If that gave no answer, the client has been refused.
func (r *request) askGame(function string, ask func(context.Context) error) (answered bool, err error) {
	panicked := false
	inTime := r.driver.Call(func(ctx context.Context) {
		defer func() {
			if cause := recover(); cause != nil {
				panicked = true
				r.driver.Report(Panicked, fmt.Sprintf("%s: %s\n%s", function, r.redact(fmt.Sprint(cause)), debug.Stack()))
			}
		}()
		err = ask(ctx)
	})
	switch {
	case !inTime:
	case panicked:
		r.refuse(protocol.Final(protocol.CodeFailed, "the join failed after an error in the game's code"), Panicked)
	case isOutage(err):
		r.driver.Report(Unavailable, fmt.Sprintf("%s: %s", function, r.redact(err.Error())))
		r.refuse(protocol.Retryable(protocol.CodeUnavailable, "the server cannot check who may join just now"), Unavailable)
	default:
		return true, err
	}
	return false, nil
}

// isOutage also knows the errors of networks and deadlines. They say nothing about a token, and name hosts. A file's
// error has the same methods, and may well mean that there is no such token.
func isOutage(err error) bool {
	var fromSystem interface{ Timeout() bool }
	var fromFile *fs.PathError
	return errors.Is(err, ErrUnavailable) || errors.As(err, &fromSystem) && !errors.As(err, &fromFile)
}

// redact takes the token out of text that the game's code wrote.
func (r *request) redact(text string) string {
	// Anything shorter is no secret, and would match parts of words.
	const shortest = 8
	if len(r.hello.Token) < shortest {
		return text
	}
	return strings.ReplaceAll(text, r.hello.Token, "[token]")
}
