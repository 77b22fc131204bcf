package tactus

import (
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// The errors of messages, requests, commits and posts.
var (
	// ErrRefused matches, by [errors.Is], the error that a request's handler returned. That keeps its own text.
	ErrRefused = replica.ErrRefused
	// ErrOutcomeUnknown says that a request may or may not have taken effect: its session ended before the reply,
	// or the zone could not confirm it.
	ErrOutcomeUnknown = protocol.ErrOutcomeUnknown
	// ErrNotJoined says that the client has not joined a zone yet, or has closed.
	ErrNotJoined = replica.ErrNotJoined
	// ErrNotSynchronised says that a stamp cannot be converted to network time yet.
	ErrNotSynchronised = replica.ErrNotSynchronised
	// ErrBacklog says that too many reliable messages are waiting to be acknowledged.
	ErrBacklog = protocol.ErrBacklog
	// ErrPlayerLeft says that a zone sent a message to a player who is no longer in it.
	ErrPlayerLeft = zone.ErrPlayerLeft
	// ErrNotSaved matches the error of a [Zone.Commit] for what is never saved.
	ErrNotSaved = zone.ErrNotSaved
	// ErrZoneEnded says that a function was posted to a zone that has ended, or has begun to close.
	ErrZoneEnded = zone.ErrEnded
)

// A CloseError says why a client was refused or has closed.
type CloseError struct {
	// Code is for programs: [CodeKicked] or another of the close codes. Later releases may add more.
	Code string
	// Reason is for people.
	Reason string
}

// Error returns the reason.
func (e *CloseError) Error() string { return e.Reason }

// The close codes, which are the values of [CloseError.Code]. The table in docs/server.md says what each means.
const (
	CodeVersion     = "version"
	CodeCapability  = "capability"
	CodeSchema      = "schema"
	CodeAuth        = "auth"
	CodeUnavailable = "unavailable"
	CodeInvalid     = "invalid"
	CodeNoZone      = "no_zone"
	CodeFull        = "full"
	CodeRefused     = "refused"
	CodeKicked      = "kicked"
	CodeReplaced    = "replaced"
	CodeLeft        = "left"
	CodeMalformed   = "malformed"
	CodeLimit       = "limit"
	CodeSlow        = "slow"
	CodeTimeout     = "timeout"
	CodeUnreachable = "unreachable"
	CodeExhausted   = "exhausted"
	CodeClosed      = "closed"
	CodeFailed      = "failed"
	CodeShutdown    = "shutdown"
)
