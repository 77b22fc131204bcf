package zone

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// credentials say whose a session is, and so which hellos may go on with it.
type credentials struct {
	player  uint64
	account string
	// spectates is what the first hello asked. A hello that asks otherwise is not for this session.
	spectates bool
	// capabilities are those that the first hello and the server had in common. The session keeps them.
	capabilities []string

	secret []byte
	// confirmed says that the client has spoken since its first hello, and so knows the secret. Until then the ticket
	// that began the session, if any, stands in for it.
	confirmed bool
	ticket    []byte
	// resumeAttempt is that of the newest hello that resumed the session.
	resumeAttempt uint32

	// The rest is from the newest hello that was accepted.
	tokenDigest   [sha256.Size]byte
	clientID      uint64
	clientAttempt uint32
}

func newCredentials(e *env, p *Player, hello *wire.Hello, ticket []byte) credentials {
	common := slices.DeleteFunc(slices.Clone(e.rules.capabilities), func(c string) bool { return !slices.Contains(hello.Capabilities, c) })
	return credentials{
		player: p.id, account: p.identity.Account, spectates: hello.Spectate, capabilities: common, secret: e.host.Secret(), ticket: ticket,
	}
}

// provedBy reports whether a hello has the secret or, lacking any, the ticket.
func (c *credentials) provedBy(hello *wire.Hello) bool {
	if hello.Spectate != c.spectates {
		return false
	}
	if hello.HasResume {
		return subtle.ConstantTimeCompare(c.secret, hello.Resume.Secret) == 1
	}
	return hello.Ticket != "" && subtle.ConstantTimeCompare(c.ticket, []byte(hello.Ticket)) == 1
}

// hasToken reports whether a hello has the token that was last found to be the account's.
func (c *credentials) hasToken(hello *wire.Hello) bool {
	return c.tokenDigest == sha256.Sum256([]byte(hello.Token))
}

// belongTo reports whether a hello, whose token is this account's, is from the session's account.
func (c *credentials) belongTo(hello *wire.Hello, account string) bool {
	return c.account == account || c.hasToken(hello)
}

// sameClient reports whether a hello is from the running client that the session last heard one from.
func (c *credentials) sameClient(hello *wire.Hello) bool {
	return c.clientID != 0 && c.clientID == hello.ClientID
}

// mayEnd reports whether a hello that asks to leave speaks for the session. A client that missed its welcome has no
// secret to show.
func (c *credentials) mayEnd(hello *wire.Hello) bool {
	if !c.confirmed {
		return c.provedBy(hello) || c.sameClient(hello)
	}
	return hello.HasResume && c.provedBy(hello) && hello.Resume.Attempt >= c.resumeAttempt
}

// missedWelcome reports whether a hello is from the session's own client, which has never shown that it knows of it.
func (c *credentials) missedWelcome(hello *wire.Hello) bool {
	return !c.confirmed && c.sameClient(hello)
}

// accept decides on a hello that has proved itself. One with no resume is from a client that missed its welcome.
func (c *credentials) accept(hello *wire.Hello) (refusal *wire.Goodbye) {
	for _, capability := range c.capabilities {
		if !slices.Contains(hello.Capabilities, capability) {
			return protocol.Final(protocol.CodeCapability, "the session has the capability %s, and the client lacks it", capability)
		}
	}
	switch {
	case !hello.HasResume && !c.confirmed:
	case !hello.HasResume || hello.Resume.Attempt < c.resumeAttempt:
		return wentOnElsewhere(false)
	default:
		c.resumeAttempt = hello.Resume.Attempt
		c.confirmed = true
	}
	return nil
}

// wentOnElsewhere is for a connection that has lost its session to another. When the session starts over, it may be
// the other hello that is the older one, so this connection's client is free to try again.
func wentOnElsewhere(startsOver bool) *wire.Goodbye {
	why := protocol.Final(protocol.CodeReplaced, "the session went on over another connection")
	why.Retry = startsOver
	return why
}

// welcome notes a hello that is accepted, and leaves its welcome in the outgoing envelope.
func (c *credentials) welcome(e *env, hello *wire.Hello) *wire.Welcome {
	c.tokenDigest = sha256.Sum256([]byte(hello.Token))
	c.clientID = hello.ClientID
	c.clientAttempt = hello.Attempt

	rules := e.rules
	out := e.envelope()
	grace := min(cmp.Or(protocol.FromMillis(hello.ReorderGraceMs), rules.ReorderGrace), maxReorderGrace)
	out.HasWelcome = true
	out.Welcome = wire.Welcome{
		Version:         wire.Version,
		Capabilities:    slices.Clone(c.capabilities),
		Zone:            e.host.Name,
		PlayerID:        c.player,
		ResumeSecret:    c.secret,
		Schema:          rules.Game.Schema(),
		StepsHash:       rules.Game.StepsHash(),
		HasSchedule:     true,
		Schedule:        wire.ScheduleOf(e.ticker.schedule),
		InputWindowMs:   protocol.ToMillis(inputWindow(rules, hello)),
		ReorderGraceMs:  protocol.ToMillis(grace),
		HeartbeatMs:     protocol.ToMillis(rules.Heartbeat),
		TimeoutMs:       protocol.ToMillis(rules.Timeout),
		LingerMs:        protocol.ToMillis(rules.Linger),
		BaselineWindow:  protocol.BaselineWindow,
		InputDelayTicks: uint32(rules.InputDelay),
		IsQueue:         rules.Service == QueueService,
		IsRoomList:      rules.Service == RoomListService,
	}
	if e.host.OtherURLs != nil {
		out.Welcome.OtherURLs = slices.Clone(e.host.OtherURLs())
	}
	return &out.Welcome
}

// inputWindow grants a client's wish, up to the setting.
func inputWindow(rules *Rules, hello *wire.Hello) time.Duration {
	return min(cmp.Or(protocol.FromMillis(hello.InputWindowMs), rules.InputWindow), rules.InputWindow)
}
