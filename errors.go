package tactus

import "github.com/tactus-netcode/tactus/internal/engine"

// The errors of messages and requests.
var (
	// ErrRefused matches, by [errors.Is], the error that a request's handler returned. That keeps its own text.
	ErrRefused = engine.ErrRefused
	// ErrOutcomeUnknown says that a request may or may not have taken effect: its session ended before the reply,
	// or the zone could not confirm it.
	ErrOutcomeUnknown = engine.ErrOutcomeUnknown
	// ErrNotJoined says that the client has not joined a zone yet, or has closed.
	ErrNotJoined = engine.ErrNotJoined
	// ErrNotSynchronised says that a stamp cannot be converted to network time yet.
	ErrNotSynchronised = engine.ErrNotSynchronised
	// ErrBacklog says that too many reliable messages are waiting to be acknowledged.
	ErrBacklog = engine.ErrBacklog
	// ErrPlayerLeft says that a zone sent a message to a player who is no longer in it.
	ErrPlayerLeft = engine.ErrPlayerLeft
	// ErrNotSaved matches the error of a [Zone.Commit] for what is never saved.
	ErrNotSaved = engine.ErrNotSaved
)

// A CloseError says why a client was refused or has closed.
type CloseError struct {
	// Code is for programs: "version", "capability", "schema", "auth", "no_zone", "full", "refused", "kicked",
	// "replaced", "left", "malformed", "limit", "slow", "timeout", "unreachable", "exhausted", "closed", "failed",
	// "unavailable" or "shutdown". Later releases may add more.
	Code string
	// Reason is for people.
	Reason string
}

// Error returns the reason.
func (e *CloseError) Error() string { return e.Reason }
