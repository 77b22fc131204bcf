package admission_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/admission"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// A host is a server whose clients are the test itself. A token is an account, a colon and anything.
type host struct {
	t       *testing.T
	gate    *admission.Gate
	rules   *zone.Rules
	now     clock.Instant
	zones   map[string]*zone.Zone
	asked   int // of Authenticate
	reports []string
	secrets int
	address netip.Prefix
}

func newHost(t *testing.T) *host {
	rules, err := zone.RulesOf(tactus.Rules{Game: tactus.NewGame("door"), Open: tactus.OnJoin(func(*tactus.Zone, *tactus.Player) error { return nil })})
	if err != nil {
		t.Fatal(err)
	}
	h := &host{t: t, rules: rules}
	h.restart()
	return h
}

func (h *host) restart() {
	h.zones = map[string]*zone.Zone{}
	h.gate = admission.New(admission.Options{
		Rules: h.rules, Authenticate: h.authenticate, Now: func() clock.Instant { return h.now },
		Secret: h.secret, TicketKey: h.secret(), ClosedZones: 2,
		AllowZone: func(_, zone string) error {
			if zone == "vault" {
				return errors.New("find the portal")
			}
			return nil
		},
	})
}

func (h *host) secret() []byte {
	h.secrets++
	return fmt.Appendf(nil, "%012d secret", h.secrets)
}

func (h *host) authenticate(_ context.Context, token string) (string, error) {
	h.asked++
	switch account, _, _ := strings.Cut(token, ":"); account {
	case "busy":
		return "", fmt.Errorf("db.internal is down: %w", admission.ErrUnavailable)
	case "offline":
		return "", &net.DNSError{Name: "db.internal"}
	default:
		return account, nil
	}
}

func (h *host) open(name string) *zone.Zone {
	h.zones[name] = zone.New(h.rules, zone.Host{
		Name: name, Epoch: 1, Start: h.now, Secret: h.secret,
		Move: h.gate.Move,
	})
	return h.zones[name]
}

func (h *host) accountsIn(zone string) string {
	var accounts []string
	for _, p := range h.zones[zone].Players() {
		accounts = append(accounts, p.Identity().Account)
	}
	return fmt.Sprintf("%q", accounts)
}

// A conn is one connection, and its own driver.
type conn struct {
	*host
	link     *zone.Connection
	welcome  wire.Welcome
	goodbye  wire.Goodbye
	redirect wire.Redirect
	closed   bool
}

func (h *host) say(hello wire.Hello) *conn {
	hello.MinVersion, hello.MaxVersion, hello.Capabilities = wire.Version, wire.Version, []string{wire.CapabilityClockSync}
	c, out := &conn{host: h}, wire.ClientEnvelope{Hello: hello, HasHello: true}
	h.gate.Admit(c, admission.Client{Conn: c, Address: h.address}, out.Append(nil))
	return c
}

// join says hello, and shows that the welcome has arrived.
func (h *host) join(hello wire.Hello) *conn {
	h.t.Helper()
	c := h.say(hello)
	if c.link == nil {
		h.t.Fatalf("refused: %+v", c.goodbye)
	}
	out := wire.ClientEnvelope{Epoch: 1, HasReceipt: true}
	h.zones[c.welcome.Zone].Receive(h.now, c.link, out.Append(nil))
	return c
}

func (c *conn) resuming(token string) wire.Hello {
	return wire.Hello{Zone: c.welcome.Zone, Token: token, HasResume: true, Resume: wire.Resume{Secret: c.welcome.ResumeSecret}}
}

// moved has the game move the player, and returns its client's next hello.
func (c *conn) moved(to, token string) wire.Hello {
	p := c.link.Player()
	c.zones[p.ZoneName()].Run(c.now, func() { zone.Move(zone.Destination{Name: to}, []*zone.Player{p}) })
	return wire.Hello{Zone: c.redirect.Zone, Ticket: c.redirect.Ticket, Token: token}
}

func (c *conn) wantGoodbye(code, reason string) {
	c.t.Helper()
	if !c.closed || c.goodbye.Code != code || !strings.Contains(c.goodbye.Reason, reason) {
		c.t.Errorf("closed: %v, with %+v; want %s: %s", c.closed, c.goodbye, code, reason)
	}
}

func (c *conn) SendDatagram([]byte) {}
func (c *conn) Congested() bool     { return false }
func (c *conn) Close()              { c.closed = true }

func (c *conn) SendReliable(b []byte) {
	var in wire.ServerEnvelope
	if err := in.Unmarshal(slices.Clone(b)); err != nil {
		c.t.Fatal(err)
	}
	if in.HasWelcome {
		c.welcome = in.Welcome
	}
	c.goodbye, c.redirect = in.Goodbye, in.Redirect
}

func (c *conn) Call(f func(context.Context)) bool {
	f(c.t.Context())
	return true
}

func (c *conn) Resume(name string, hello *wire.Hello, who zone.Identity, holds func(admission.Sessions) bool) admission.Answer {
	if z := c.zones[name]; z == nil || !holds(z) {
		return admission.Unanswered
	}
	return c.Join(zone.Destination{Name: name}, hello, who)
}

func (c *conn) Leave(name string, hello *wire.Hello) {
	if z := c.zones[name]; z != nil {
		z.Leave(c.now, hello)
	}
}

func (c *conn) Seek(string) bool { return false }

func (c *conn) Book(zone.Booking) zone.Booked { return zone.Booked{} }

func (c *conn) Join(to zone.Destination, hello *wire.Hello, who zone.Identity) admission.Answer {
	z := c.zones[to.Name]
	if z == nil && to.MustExist {
		return admission.Unanswered
	}
	if z == nil {
		z = c.open(to.Name)
	}
	z.Admit(c.now, c, protocol.Route{}, hello, who, func(l *zone.Connection) { c.link = l })
	return admission.Admitted
}

func (c *conn) Refuse(why *wire.Goodbye, _ admission.Cause) { protocol.Refuse(c, why) }
func (c *conn) Report(_ admission.Cause, detail string)     { c.reports = append(c.reports, detail) }

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestASessionStaysWithItsAccount(t *testing.T) {
	for _, test := range []struct {
		before, after string
		resumed       bool
		asked         int
		accounts      string
	}{
		{"ada:1", "ada:1", true, 0, `["ada"]`},
		{"ada:1", "ada:2", true, 1, `["ada"]`},
		{"ada:1", "bob:1", false, 1, `["bob"]`},
		{"ada:1", "", false, 1, `[""]`},
		{"", "ada:1", false, 1, `["ada"]`},
	} {
		t.Run(test.before+" to "+test.after, func(t *testing.T) {
			h := newHost(t)
			first := h.join(wire.Hello{Token: test.before})
			h.asked = 0
			second := h.join(first.resuming(test.after))
			equal(t, "resumed", second.welcome.Resumed, test.resumed)
			equal(t, "accounts", h.accountsIn("main"), test.accounts)
			h.join(second.resuming(test.after))
			equal(t, "calls of Authenticate", h.asked, test.asked)
		})
	}
}

func TestATicketStaysWithItsAccount(t *testing.T) {
	h := newHost(t)
	hello := h.join(wire.Hello{Token: "ada:1"}).moved("vault", "bob:1")
	h.say(hello).wantGoodbye(protocol.CodeNoZone, "find the portal")
	hello.Token = "ada:2"
	inside := h.join(hello)
	equal(t, "from", inside.link.Player().Identity().From, "main")
	equal(t, "a renewed token resumes where AllowZone refuses", h.join(inside.resuming("ada:3")).welcome.Resumed, true)
}

func TestWhatASessionMissedIsOnlyForItsAccount(t *testing.T) {
	h := newHost(t)
	moved, kept := h.join(wire.Hello{Token: "ada:1"}), h.join(wire.Hello{Token: "cy:1"})
	moved.moved("vault", "")
	equal(t, "a ticket for another account", h.say(moved.resuming("bob:1")).redirect.Ticket, "")

	z := h.zones["main"]
	z.Run(h.now, func() { z.Close("over") })
	h.gate.Keep(z)
	delete(h.zones, "main")
	h.say(kept.resuming("cy:2")).wantGoodbye(protocol.CodeClosed, "over")
	equal(t, "resumed by another account", h.say(kept.resuming("di:1")).welcome.Resumed, false)
}

func TestClosedZonesAreBoundedInNumberAndTime(t *testing.T) {
	h := newHost(t)
	var hellos []wire.Hello
	for _, name := range []string{"a", "b", "c"} {
		hellos = append(hellos, h.join(wire.Hello{Zone: name}).resuming(""))
		z := h.zones[name]
		z.Run(h.now, func() { z.Close("over") })
		h.gate.Keep(z)
		delete(h.zones, name)
		h.now = h.now.Add(10 * time.Second)
	}
	equal(t, "the oldest of three answers", h.say(hellos[0]).closed, false)
	equal(t, "the second answers", h.say(hellos[1]).closed, true)
	h.now = h.now.Add(10 * time.Second)
	equal(t, "the second answers after Linger", h.say(hellos[1]).closed, false)
	equal(t, "the third answers", h.say(hellos[2]).closed, true)
}

func TestATicketWorksOnceForItsZoneAndRunsOut(t *testing.T) {
	for name, spoil := range map[string]func(*host, *wire.Hello){
		"been used": func(h *host, hello *wire.Hello) {
			h.join(*hello)
			delete(h.zones, "vault")
		},
		"run out":         func(h *host, _ *wire.Hello) { h.now = h.now.Add(time.Minute) },
		"not issued here": func(h *host, _ *wire.Hello) { h.restart() },
		"another zone":    func(h *host, hello *wire.Hello) { hello.Ticket = h.join(wire.Hello{}).moved("cave", "").Ticket },
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			hello := h.join(wire.Hello{}).moved("vault", "")
			spoil(h, &hello)
			h.say(hello).wantGoodbye(protocol.CodeNoZone, "find the portal")
			equal(t, "the report names the cause", strings.Contains(fmt.Sprint(h.reports), name), true)
		})
	}
}

func TestAClientsOwnLateHelloNeverEvictsIt(t *testing.T) {
	// Each returns a hello that is delayed, and that the client therefore repeats.
	for name, delayed := range map[string]func(*host) wire.Hello{
		"a first join": func(*host) wire.Hello { return wire.Hello{Token: "ada"} },
		"after a restart": func(h *host) wire.Hello {
			hello := h.join(wire.Hello{Token: "ada"}).resuming("ada")
			h.restart()
			hello.Reconnecting = true
			return hello
		},
		"after a move and a restart": func(h *host) wire.Hello {
			hello := h.join(wire.Hello{Token: "ada"}).moved("cave", "ada")
			h.restart()
			hello.Reconnecting = true
			return hello
		},
		"a guest's": func(*host) wire.Hello { return wire.Hello{} },
	} {
		for _, order := range []string{"late", "late, after another move", "in time"} {
			t.Run(name+", "+order, func(t *testing.T) {
				h := newHost(t)
				early := delayed(h)
				early.ClientID, early.Attempt = 7, 2
				repeat := early
				repeat.Attempt++
				if order == "in time" {
					h.say(early)
				}
				live := h.join(repeat)
				players := 1
				if order == "late, after another move" {
					live.moved("tower", "")
					players = 0
				}
				if order != "in time" {
					h.say(early).wantGoodbye(protocol.CodeReplaced, "")
				}
				equal(t, "the live connection's goodbye", live.goodbye.Code, "")
				equal(t, "players", len(h.zones[live.welcome.Zone].Players()), players)
			})
		}
	}
}

func TestOnlyItsOwnClientEndsASessionBetweenConnections(t *testing.T) {
	h := newHost(t)
	c := h.join(wire.Hello{Token: "ada", ClientID: 7, Attempt: 1})
	h.asked = 0
	h.say(wire.Hello{Token: "ada", ClientID: 7, Attempt: 2, Leave: true})
	equal(t, "without the secret", h.accountsIn("main"), `["ada"]`)
	hello := c.resuming("")
	hello.Leave = true
	h.say(hello).wantGoodbye(protocol.CodeLeft, "")
	equal(t, "with it", h.accountsIn("main"), `[]`)
	equal(t, "calls of Authenticate", h.asked, 0)
}

func TestAPassingFailureIsRetriedAndItsTextStaysInTheLog(t *testing.T) {
	for _, token := range []string{"busy", "offline"} {
		h := newHost(t)
		c := h.say(wire.Hello{Token: token})
		c.wantGoodbye(protocol.CodeUnavailable, "")
		equal(t, "retry", c.goodbye.Retry, true)
		equal(t, "the client is told the host", strings.Contains(c.goodbye.Reason, "db.internal"), false)
		equal(t, "the log is", strings.Contains(fmt.Sprint(h.reports), "db.internal"), true)
	}
}

func TestWrongRoomCodesHaveABudget(t *testing.T) {
	h := newHost(t)
	h.open("7KMXPT")
	h.address = netip.MustParsePrefix("192.0.2.1/32")
	player := h.join(wire.Hello{Zone: "7kmx-pt"})
	answered := 0
	for range 600 {
		if h.say(wire.Hello{Zone: "7KMXPP"}).goodbye.Code == protocol.CodeNoZone {
			answered++
		}
		h.now = h.now.Add(100 * time.Millisecond)
	}
	equal(t, "guesses answered in a minute", answered, 29)
	h.say(wire.Hello{Zone: "7KMXPP"})

	// Neither a right guess nor a made-up resume shows that the room is there.
	h.say(wire.Hello{Zone: "7KMXPT"}).wantGoodbye(protocol.CodeLimit, "wrong room codes")
	h.say(wire.Hello{Zone: "7KMXPT", HasResume: true}).wantGoodbye(protocol.CodeLimit, "wrong room codes")
	h.join(player.resuming(""))
	h.join(wire.Hello{Zone: "lobby"})
	h.address = netip.MustParsePrefix("192.0.2.2/32")
	h.join(wire.Hello{Zone: "7KMXPT"})
}

func TestNamesAreToldFromCodes(t *testing.T) {
	for typed, want := range map[string]admission.Name{
		"":          {Text: "main"},
		" 7kmx-pt ": {Text: "7kmx-pt", Code: "7KMXPT", LikeCode: true},
		"7kmxpa":    {Text: "7kmxpa", LikeCode: true},
		"7kmxp":     {Text: "7kmxp", LikeCode: true},
		"7kmxpta":   {Text: "7kmxpta", LikeCode: true},
		"1kmxpt":    {Text: "1kmxpt", LikeCode: true},
		"2AAAAA":    {Text: "2AAAAA", LikeCode: true},
		"1-forest":  {Text: "1-forest"},
		"3dmaze":    {Text: "3dmaze"},
		"Cave":      {Text: "Cave"},
	} {
		got, why := admission.ParseName(typed)
		if why != nil || got != want {
			t.Errorf("%q: got %+v, %v", typed, got, why)
		}
	}
}
