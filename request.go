package tactus

import (
	"reflect"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// A Request goes from a client to its zone, and gets a reply. It takes effect once, however often a reconnect or a
// page reload resends it.
type Request[Q, R any] struct{ core *game.Payload }

// NewRequest declares a request Q with the reply R.
func NewRequest[Q, R any](g *Game, name string) *Request[Q, R] {
	return &Request[Q, R]{declared[*game.Payload]("request", name)(
		g.core().DeclareMessage(name, state.Request, false, reflect.TypeFor[Q](), reflect.TypeFor[R]()))}
}

// Handle installs a zone's handler for the request. An error refuses it, and its text goes to the client. An error
// that matches [ErrOutcomeUnknown] says instead that the request may have taken effect.
func (q *Request[Q, R]) Handle(z *Zone, f func(from *Player, request Q) (R, error)) {
	q.HandleLater(z, func(from *Player, request Q, reply func(R, error)) { reply(f(from, request)) })
}

// HandleLater installs a handler that may reply after it has returned: from a later tick, or through [Zone.Post].
// Only the first reply counts.
func (q *Request[Q, R]) HandleLater(z *Zone, f func(from *Player, request Q, reply func(R, error))) {
	z.core().Handle(q.core, func(in zone.Incoming) {
		f(handle.Cast[Player](in.From), unpack[Q](q.core.Codec, in.Payload), func(reply R, err error) {
			if err != nil {
				in.Reply(nil, err)
				return
			}
			payload, err := protocol.Pack(q.core.ReplyCodec, unsafe.Pointer(&reply))
			if err != nil {
				err = z.core().BadReply(q.core, err)
			}
			in.Reply(payload, err)
		})
	})
}

// AllowSpectators lets a zone's spectators make the request too. Otherwise theirs are refused.
func (q *Request[Q, R]) AllowSpectators(z *Zone) { z.core().AllowSpectators(q.core) }

// Send makes a request from a client. Done, if it is not nil, is called exactly once: at once if the request cannot
// be sent, and otherwise with the reply, an [ErrRefused] or [ErrOutcomeUnknown]. A reply is handled on arrival, so the
// view shows what the request changed a little later.
func (q *Request[Q, R]) Send(r *Replica, request Q, done func(reply R, err error)) {
	finish := func(payload []byte, err error) {
		var reply R
		if err == nil {
			reply = unpack[R](q.core.ReplyCodec, payload)
		}
		if done != nil {
			done(reply, err)
		}
	}
	payload, err := pack(q.core, q.core.Codec, &request)
	if err == nil {
		err = r.core().Send(q.core, payload, r.Now(), finish)
	}
	if err != nil {
		finish(nil, err)
	}
}
