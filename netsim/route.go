package netsim

import (
	"context"
	"fmt"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/admission"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// maxClosedZones is the default of a server.
const maxClosedZones = 2000

// openGate starts the server's admission afresh, so that no earlier ticket holds.
func (w *World) openGate() {
	o := admission.Options{
		Rules: w.rules, Authenticate: w.options.Authenticate, AllowZone: w.options.AllowZone,
		Now: func() clock.Instant { return w.now }, Start: w.options.Start,
		Secret: func() []byte { return w.bytes(16) }, TicketKey: fmt.Append(nil, "run ", w.restarts),
		SavedZones: w.options.SavedZones, ClosedZones: maxClosedZones,
	}
	if o.Authenticate == nil {
		o.Authenticate = func(_ context.Context, token string) (string, error) { return token, nil }
	}
	if w.rules.Game.Saves() {
		o.Store = w.options.Store
	}
	w.gate = admission.New(o)
}

// greet answers the first envelope of a connection.
func (w *World) greet(c *conn, b []byte) {
	w.gate.Admit(joiner{w, c}, admission.Client{Conn: c.serverEnd(), Route: c.route}, b)
}

// A joiner is the [admission.Driver] of one connection. Nothing in it takes time, but for a zone that is busy.
type joiner struct {
	w    *World
	conn *conn
}

func (joiner) Call(f func(context.Context)) bool {
	f(context.Background())
	return true
}

func (j joiner) Resume(name string, hello *wire.Hello, who zone.Identity, holds func(admission.Sessions) bool) admission.Answer {
	z := j.w.find(name)
	if z == nil || !holds(z.core) {
		return admission.Unanswered
	}
	z.enter(j.conn, func() bool { return holds(z.core) }, hello, who)
	return admission.Admitted
}

func (j joiner) Leave(name string, hello *wire.Hello) {
	if z := j.w.find(name); z != nil {
		z.do(func() { z.core.Leave(j.w.now, hello) })
	}
}

func (joiner) Seek(string) bool { return false }

func (j joiner) Join(to zone.Destination, hello *wire.Hello, who zone.Identity) admission.Answer {
	z := j.w.find(to.Name)
	if z == nil && to.MustExist {
		return admission.Unanswered
	}
	if z == nil {
		z = j.w.open(to)
	}
	z.enter(j.conn, func() bool { return true }, hello, who)
	return admission.Admitted
}

// Book has its answer at once, since a quick match asks only for a room, which has nothing to load.
func (j joiner) Book(b zone.Booking) (answer zone.Booked) {
	j.w.book(b, func(booked zone.Booked) { answer = booked })
	return answer
}

// book is the world's [admission.Booker].
func (w *World) book(b zone.Booking, done func(zone.Booked)) {
	z := w.find(b.To.Name)
	if z == nil && b.To.MustExist {
		done(zone.NotOpen())
		return
	}
	if z == nil {
		z = w.open(b.To)
	}
	w.gate.Hold(z.seats, b.Request, done)
}

func (j joiner) Refuse(why *wire.Goodbye, _ admission.Cause) {
	protocol.Refuse(j.conn.serverEnd(), why)
}

func (j joiner) Report(cause admission.Cause, detail string) {
	switch cause {
	case admission.Panicked:
		j.w.fail(fmt.Errorf("seed %d: %s: %s", j.w.options.Seed, zone.Panicked, detail))
	case admission.UnlistedRoom:
		j.w.fail(fmt.Errorf("seed %d: %s", j.w.options.Seed, detail))
	}
}
