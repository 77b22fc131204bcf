package admission

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

const (
	// An address may try freeGuesses wrong room codes at once, and then one in each guessInterval. With 2,000 of the 8
	// million codes in use, it then takes 7 hours on average to hit one.
	freeGuesses   = 20
	guessInterval = 6 * time.Second
	// maxGuessers bounds the addresses that are remembered. Past it, all others share one budget.
	maxGuessers = 100_000
)

// codeGuesses is each address's budget of wrong room codes.
type codeGuesses struct {
	mu sync.Mutex
	// paidAt is when an address will have its whole budget back. Guesses that were let through together may put it
	// further ahead than the budget reaches, and are paid for by a longer wait.
	paidAt  map[netip.Prefix]clock.Instant
	sweptAt clock.Instant
}

// accountOf returns the key that an address is counted under. The zero key is shared.
func (g *codeGuesses) accountOf(address netip.Prefix) netip.Prefix {
	if _, known := g.paidAt[address]; !known && len(g.paidAt) >= maxGuessers {
		return netip.Prefix{}
	}
	return address
}

// allows reports whether an address may try a code, be that right or wrong.
func (g *codeGuesses) allows(now clock.Instant, address netip.Prefix) bool {
	if !address.IsValid() {
		return true
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.paidAt[g.accountOf(address)].Sub(now) <= (freeGuesses-1)*guessInterval
}

// charge counts a wrong code.
func (g *codeGuesses) charge(now clock.Instant, address netip.Prefix) {
	if !address.IsValid() {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.paidAt == nil {
		g.paidAt = map[netip.Prefix]clock.Instant{}
	}
	if now.Sub(g.sweptAt) >= guessInterval {
		maps.DeleteFunc(g.paidAt, func(_ netip.Prefix, at clock.Instant) bool { return at <= now })
		g.sweptAt = now
	}
	account := g.accountOf(address)
	g.paidAt[account] = max(g.paidAt[account], now).Add(guessInterval)
}
