package zone

import (
	"encoding/hex"
	"fmt"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone/snapshot"
	"github.com/tactus-netcode/tactus/stats"
)

// An env is what all the parts of one zone work with: the rules, the driver, the clock, the counters, and the buffers
// for what is sent. It leads to no player and no entity.
type env struct {
	rules  *Rules
	host   Host
	ticker ticker
	stats  stats.Zone

	packer *snapshot.Packer
	out    wire.ServerEnvelope
	packet []byte

	// usedGuestProfile says that the game's code which is running has fetched a profile that is never saved.
	usedGuestProfile bool
	// hasMoveOrders says that it has moved a player.
	hasMoveOrders bool
	complainedAt  map[string]clock.NetworkTime // by subject
}

func (e *env) init(rules *Rules, host Host) {
	e.rules = rules
	e.host = host
	if host.Posts == nil {
		e.host.Posts = NewPosts(func() {})
	}
	e.ticker = newTicker(rules.Rate, host.Start, host.Wall)
	g := rules.Game
	options := snapshot.Options{
		Epoch: host.Epoch, Heartbeat: rules.Heartbeat, MaxRewind: rules.MaxRewind, Viewed: g.ViewedLayouts(), Exact: g.ExactLayouts(),
	}
	for _, k := range g.Kinds() {
		options.Shared = append(options.Shared, k.IsShared())
		options.Member = append(options.Member, k.Member)
	}
	e.packer = snapshot.NewPacker(options, &e.stats)
	e.complainedAt = map[string]clock.NetworkTime{}
}

// envelope returns the one outgoing envelope, emptied.
func (e *env) envelope() *wire.ServerEnvelope {
	e.out.Reset()
	e.out.Epoch = e.host.Epoch
	return &e.out
}

// encode returns the bytes of that envelope, which last until the next call.
func (e *env) encode() []byte {
	e.packet = e.out.Append(e.packet[:0])
	return e.packet
}

func (e *env) noteProgress() {
	if e.host.Progress != nil {
		e.host.Progress.Add(1)
	}
}

func (e *env) notify(what What, detail string) { e.report(Notice{What: what, Detail: detail}) }

// report adds the time to a notice, and hands it to the driver.
func (e *env) report(n Notice) {
	if e.host.Notify != nil {
		n.Tick = e.ticker.tick
		n.Time = e.ticker.time
		e.host.Notify(n)
	}
}

// complain reports what may happen every tick, but only now and then for each subject.
func (e *env) complain(what What, subject, detail string) {
	const every = 10 * time.Second
	subject = string(what) + subject
	at, complained := e.complainedAt[subject]
	if !complained || e.ticker.time.Sub(at) >= every {
		e.complainedAt[subject] = e.ticker.time
		e.notify(what, detail)
	}
}

// badState counts and reports a value that cannot travel.
func (e *env) badState(noun, name string, err error) {
	e.stats.StateErrors++
	e.complain(BadState, noun+name, fmt.Sprintf("%s %q: %v", noun, name, err))
}

func (e *env) newID() string { return hex.EncodeToString(e.host.Secret()) }
