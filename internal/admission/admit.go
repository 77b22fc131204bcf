package admission

import (
	"context"

	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/storekey"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// A request is one hello on its way through the gate.
type request struct {
	*Gate
	driver Driver
	client Client
	hello  *wire.Hello
	name   Name // zero for a new room

	// ticket is the hello's, if that is valid and the client's own.
	ticket         *ticket
	hasSpentTicket bool
	// params are those of a zone that has to be opened.
	params string
	// disallowed is the last refusal of AllowZone.
	disallowed *wire.Goodbye
}

// Admit answers the first envelope of a connection, and reports whether the connection has got into a zone.
func (g *Gate) Admit(d Driver, c Client, envelope []byte) bool {
	hello, why := protocol.ReadHello(envelope)
	if why == nil {
		why = protocol.CheckHello(g.options.Rules.Game, hello)
	}
	if why != nil {
		d.Refuse(why, BadHello)
		return false
	}
	r := request{Gate: g, driver: d, client: c, hello: hello}
	if !hello.CreateRoom {
		r.name, why = ParseName(hello.Zone)
	}
	if why != nil {
		d.Refuse(why, BadName)
		return false
	}
	return r.answer() == Admitted
}

func (r *request) answer() Answer {
	hello := r.hello
	if hello.Leave {
		for _, zone := range r.name.Candidates() {
			r.driver.Leave(zone, hello)
		}
		return r.refuse(protocol.Final(protocol.CodeLeft, "the client left"), Goodbye)
	}

	// The secret and the same token are proof enough, so a session outlives its token's expiry, and a wave of
	// reconnects asks nothing of Authenticate.
	if a := r.resume(zone.Identity{}, func(s Sessions) bool { return s.Holds(hello) }); a != Unanswered {
		return a
	}
	moved := r.redeem()
	// Each step from here on could tell a stranger whether a room is open.
	mayAsk := !r.name.LikeCode || moved != nil || r.guesses.allows(r.options.Now(), r.client.Address)
	// A quick match only prefers the room that it names, if that is listed.
	if !mayAsk && !hello.QuickMatch {
		return r.refuse(protocol.Retryable(protocol.CodeLimit, "too many wrong room codes have come from this address: wait a minute"), TooManyGuesses)
	}
	if mayAsk && hello.HasResume && r.name.Text != "" && r.driver.Seek(r.name.Text) {
		return Closed
	}

	who, ok := r.identify(moved)
	if !ok {
		return Closed
	}
	// A renewed token goes on with its account's session, even in a zone that only a move leads to.
	if a := r.resume(who, func(s Sessions) bool { return s.HoldsFor(hello, who.Account) }); a != Unanswered {
		return a
	}
	if r.repeatWayBack() {
		return Closed
	}
	return r.join(who)
}

func (r *request) refuse(why *wire.Goodbye, cause Cause) Answer {
	r.driver.Refuse(why, cause)
	return Closed
}

// resume looks for the hello's session, in the open zone and then in those of that name that have closed.
func (r *request) resume(who zone.Identity, holds func(Sessions) bool) Answer {
	if !r.hello.HasResume && r.hello.Ticket == "" {
		return Unanswered
	}
	for _, zone := range r.name.Candidates() {
		if a := r.driver.Resume(zone, r.hello, who, holds); a != Unanswered {
			return a
		}
		if r.closed.answer(r.options.Now(), zone, r.client, r.hello, holds) {
			return Closed
		}
	}
	return Unanswered
}

// join starts a new session.
func (r *request) join(who zone.Identity) Answer {
	if why := r.readWishes(&who); why != nil {
		return r.refuse(why, BadData)
	}
	if !r.storeWorks() {
		return Closed
	}
	if r.ticket != nil || !r.hello.QuickMatch {
		if a := r.joinNamed(who); a != Unanswered {
			return a
		}
	}
	if r.ticket == nil && r.name.LikeCode {
		r.guesses.charge(r.options.Now(), r.client.Address)
	}
	switch {
	case who.Returned != nil:
		return r.refuse(&who.Returned.Why, BadName)
	case r.hello.QuickMatch && who.From == "":
		return r.quickMatch(who)
	}
	sentBack := who.SendBackFor(noRoom(r.name))
	if sentBack {
		return Closed
	}
	return r.refuse(noRoom(r.name), BadName)
}

// joinNamed leaves a hello unanswered whose zone must exist, and does not.
func (r *request) joinNamed(who zone.Identity) Answer {
	name := r.name
	to := zone.Destination{Name: name.Code, MustExist: true, By: zone.ByName, Params: r.params, Address: who.Address}
	switch {
	case who.From != "":
		to.By = zone.ByMove
	case r.hello.CreateRoom:
		to.By = zone.ByCreateRoom
	}
	if name.Code != "" {
		if a := r.joinIfAllowed(to, who); a != Unanswered {
			return a
		}
	}
	to.Name = name.Text
	isLookingOnly := r.hello.MustExist || who.Spectator || r.ticket != nil && r.ticket.MustExist
	to.MustExist = isLookingOnly && !r.IsService(name.Text)
	if name.LikeCode && to.By == zone.ByName && !to.MustExist {
		saved, ok := r.isSaved(name.Text)
		if !ok {
			return Closed
		}
		to.MustExist = !saved
	}
	if to.MustExist && to.Name == name.Code {
		return Unanswered
	}
	return r.joinIfAllowed(to, who)
}

func (r *request) joinIfAllowed(to zone.Destination, who zone.Identity) Answer {
	if to.By != zone.ByMove {
		allowed, answered := r.mayJoin(who.Account, to.Name)
		if !answered {
			return Closed
		}
		if !allowed {
			return r.refuse(r.disallowed, BadName)
		}
	}
	return r.driver.Join(to, r.hello, who)
}

// storeWorks refuses a player whose play could not be saved.
func (r *request) storeWorks() bool {
	if r.store == nil || !r.store.hasFailed() {
		return true
	}
	return r.readStore(r.store.check)
}

// isSaved reports whether the store has a zone. If it is not ok, the client has been refused.
func (r *request) isSaved(zone string) (saved, ok bool) {
	if r.store == nil {
		return false, true
	}
	ok = r.readStore(func(ctx context.Context) error {
		record, err := r.store.Load(ctx, storekey.Zone+zone)
		saved = len(record.Value) > 0
		return err
	})
	return saved, ok
}

// readStore keeps the store's own words, which may name files and hosts, from the client.
func (r *request) readStore(read func(context.Context) error) (ok bool) {
	var err error
	if !r.driver.Call(func(ctx context.Context) { err = read(ctx) }) {
		return false
	}
	if err != nil {
		r.driver.Report(StoreFailing, err.Error())
		r.refuse(storeFailing(), StoreFailing)
	}
	return err == nil
}

func storeFailing() *wire.Goodbye {
	return protocol.Retryable(protocol.CodeFailed, "the server cannot use its saves")
}
