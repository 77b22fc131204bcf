package crashtest

import (
	"maps"
	"math/rand/v2"
	"sync"

	"github.com/tactus-netcode/tactus"
)

// A Ledger is what the players have been told. It is safe for concurrent use.
type Ledger struct {
	mu           sync.Mutex
	acknowledged map[string]int
	commits      int
	crossings    int
}

// Acknowledged returns each account's newest turn that it was told is durable.
func (l *Ledger) Acknowledged() map[string]int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.acknowledged)
}

// Counts returns how many durable trades and portal moves the players have completed.
func (l *Ledger) Counts() (commits, crossings int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.commits, l.crossings
}

func (l *Ledger) acknowledge(account string, turn int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.acknowledged == nil {
		l.acknowledged = map[string]int{}
	}
	l.acknowledged[account] = max(l.acknowledged[account], turn)
	l.commits++
}

func (l *Ledger) cross() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.crossings++
}

// TradingBot returns a player's frame function, for one replica. It trades and crosses the portal at random, as fast as
// the server answers.
func (l *Ledger) TradingBot(account string, seed uint64) func(*tactus.Replica) {
	var (
		dice  = rand.New(rand.NewPCG(seed, 0))
		zone  string
		busy  bool
		begun bool
	)
	return func(r *tactus.Replica) {
		if !begun {
			begun = true
			r.OnEnter(func() { busy = false })
		}
		if busy || r.Status() != tactus.Playing {
			return
		}
		if zone != "" && zone != r.Zone() {
			l.cross()
		}
		zone = r.Zone()
		busy = true
		if dice.IntN(3) == 0 {
			busy = Cross.Send(r, struct{}{}) == nil
			return
		}
		t := Trade{Drop: dice.IntN(8), Take: dice.IntN(8), Durable: dice.IntN(2) == 0}
		Trades.Send(r, t, func(receipt Receipt, err error) {
			busy = false
			if err == nil && t.Durable {
				l.acknowledge(account, receipt.Turn)
			}
		})
	}
}
