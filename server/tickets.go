package server

import (
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tactus-netcode/tactus/internal/engine"
)

// ticketSlack is how long a ticket outlasts the session that may still be told of it.
const ticketSlack = 30 * time.Second

// tickets carry a player from one zone to another. Any server that has the key can redeem them, but only the zone's
// own spends them.
type tickets struct {
	key  []byte
	life time.Duration
	// started is what wall time is counted from, so that a step of the machine's clock expires no ticket.
	started time.Time
	// spent has the IDs of those that have let a player in, until they have run out.
	spent sync.Map
}

func newTickets(linger time.Duration) *tickets {
	return &tickets{key: secret(), life: linger + ticketSlack, started: time.Now()}
}

func (t *tickets) now() time.Time { return t.started.Add(time.Since(t.started)) }

func (t *tickets) issue(who engine.Identity, zone string) string {
	claims := jwt.RegisteredClaims{
		ID: rand.Text(), Subject: who.Account, Issuer: who.From, Audience: jwt.ClaimStrings{zone},
		ExpiresAt: jwt.NewNumericDate(t.now().Add(t.life)),
	}
	ticket, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(t.key) // fails only for a key of another type
	return ticket
}

func (t *tickets) redeem(ticket, zone string) (engine.Identity, error) {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(ticket, &claims, func(*jwt.Token) (any, error) { return t.key, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Name}), jwt.WithExpirationRequired(), jwt.WithAudience(zone), jwt.WithTimeFunc(t.now))
	if err != nil {
		return engine.Identity{}, err
	}
	if _, spent := t.spent.Load(claims.ID); spent {
		return engine.Identity{}, errors.New("it has been used")
	}
	return engine.Identity{Account: claims.Subject, From: claims.Issuer, Spend: func() bool { return t.spend(claims.ID) }}, nil
}

func (t *tickets) spend(id string) bool {
	_, spent := t.spent.LoadOrStore(id, nil)
	if !spent {
		// Twice its life, since the server that issued it may have a clock that runs ahead.
		time.AfterFunc(2*t.life, func() { t.spent.Delete(id) })
	}
	return !spent
}
