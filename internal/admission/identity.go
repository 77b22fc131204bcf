package admission

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"
	"strings"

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
func (r *request) identify(moved *ticket) (who zone.Identity, ok bool) {
	if moved == nil || !r.tickets.wasIssuedWith(moved, r.hello.Token) {
		who.Account, ok = r.authenticate()
		if !ok || moved == nil {
			return who, ok
		}
		if who.Account != string(moved.Account) {
			r.driver.Report(BadTicket, "it is another account's")
			return who, true
		}
	}
	spend := func() bool { return r.tickets.spend(r.calendar(), moved) }
	return zone.Identity{Account: string(moved.Account), From: moved.From, Spend: spend}, true
}

func (r *request) authenticate() (account string, ok bool) {
	if r.options.Authenticate == nil {
		return "", true
	}
	answered, err := r.askGame("Authenticate", func(ctx context.Context) (err error) {
		account, err = r.options.Authenticate(ctx, r.hello.Token)
		return err
	})
	if answered && err != nil {
		r.refuse(protocol.Final(protocol.CodeAuth, "the token was refused: %s", r.redact(err.Error())), BadToken)
	}
	return account, answered && err == nil
}

// allowZone reports whether an account may join a zone. If not, the client has been refused.
func (r *request) allowZone(account, zone string) bool {
	if r.options.AllowZone == nil {
		return true
	}
	answered, err := r.askGame("AllowZone", func(context.Context) error { return r.options.AllowZone(account, zone) })
	if answered && err != nil {
		r.refuse(protocol.Final(protocol.CodeNoZone, "%v", err), BadName)
	}
	return answered && err == nil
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
	case isPassing(err):
		r.driver.Report(Unavailable, fmt.Sprintf("%s: %s", function, r.redact(err.Error())))
		r.refuse(protocol.Retryable(protocol.CodeUnavailable, "the server cannot check who may join just now"), Unavailable)
	default:
		return true, err
	}
	return false, nil
}

// isPassing also knows the errors of networks and deadlines. They say nothing about a token, and name hosts. A file's
// error has the same methods, and may well mean that there is no such token.
func isPassing(err error) bool {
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
