package zone

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

type spot struct {
	X      float64 `tactus:"lerp,step=0.5,axis=x"`
	Y      float64 `tactus:"lerp,step=0.5,axis=y"`
	Hidden bool
}

// A meadow is a zone that is changed at random. Its kinds are a plain one, one with a rule of interest, one with a
// radius of its own, and one with no axes.
type meadow struct {
	*rig
	random *rand.Rand
	kinds  []*game.Kind
	note   *game.Payload
	onTick func()
	onJoin func(*Player)
}

const (
	meadowSide   = 200
	meadowRadius = 30
	towerRadius  = 55
)

func newMeadow(t *testing.T, seed uint64) *meadow {
	g := game.New("meadow")
	m := &meadow{rig: &rig{t: t}, random: rand.New(rand.NewPCG(seed, 1)), onTick: func() {}, onJoin: func(*Player) {}}
	for _, name := range []string{"deer", "fox", "tower"} {
		m.kinds = append(m.kinds, must(g.DeclareKind(name, "", reflect.TypeFor[spot]())))
	}
	m.kinds = append(m.kinds, must(g.DeclareKind("card", "", reflect.TypeFor[rigNote]())))
	m.note = must(g.DeclareEvent("note", reflect.TypeFor[rigNote]()))
	rules := &Rules{Game: g, Settings: Settings{ViewRadius: meadowRadius}, Open: func(z *Zone) Hooks {
		z.SetVisible(m.kinds[1], func(_ *Player, _ state.ID, fox unsafe.Pointer) bool { return !(*spot)(fox).Hidden })
		z.SetViewRadius(m.kinds[2], towerRadius)
		return Hooks{Tick: func() { m.onTick() }, Join: func(p *Player) error {
			m.look(p)
			m.onJoin(p)
			return nil
		}}
	}}
	if err := rules.Complete(); err != nil {
		t.Fatal(err)
	}
	m.Zone = New(rules, Host{Epoch: rigEpoch, Secret: func() []byte { return []byte("secret") }})
	for range 600 {
		m.spawn()
	}
	return m
}

// joinByStream has snapshots come whole, however large.
func (m *meadow) joinByStream() *peer {
	p := m.admitOver(protocol.Route{Transport: "websocket"}, goodHello())
	p.send(wire.ClientEnvelope{HasReceipt: true})
	return p
}

func (m *meadow) anywhere() spot {
	return spot{X: meadowSide * m.random.Float64(), Y: meadowSide * m.random.Float64(), Hidden: m.random.IntN(3) == 0}
}

func (m *meadow) spawn() {
	k := m.kinds[m.random.IntN(len(m.kinds))]
	value := k.NewValue()
	if k.Viewed.Axes() == 2 {
		*(*spot)(value) = m.anywhere()
	}
	m.Spawn(k, value)
}

// anyEntity may return one that this tick has despawned.
func (m *meadow) anyEntity() *entity {
	entities := m.world.tables[m.random.IntN(len(m.kinds))].entities
	return entities[m.random.IntN(len(entities))]
}

func (m *meadow) anyPlayer() *Player {
	if len(m.Players()) == 0 {
		return nil
	}
	return m.Players()[m.random.IntN(len(m.Players()))]
}

func (m *meadow) look(p *Player) {
	at := m.anywhere()
	p.LookAt(at.X, at.Y)
	p.SetViewRadius([]float64{0, -1, 10, meadowRadius, meadowRadius, 80}[m.random.IntN(6)])
}

func (m *meadow) change(times int) {
	for range times {
		e := m.anyEntity()
		switch choice := m.random.IntN(8); {
		case choice == 0:
			m.spawn()
		case choice == 1:
			m.Despawn(e.kind, e.id)
		case choice == 2:
			m.SetOwner(e.kind, e.id, m.anyPlayer())
		case choice == 3:
			m.SetOwner(e.kind, e.id, nil)
		case e.value == nil || e.kind.Viewed.Axes() < 2:
		case choice == 4:
			*(*spot)(m.Get(e.kind, e.id)) = m.anywhere()
		default:
			(*spot)(m.Get(e.kind, e.id)).X += 4*m.random.Float64() - 2
		}
	}
}

// plainView asks about every entity in turn. It is given what the player saw before.
func (m *meadow) plainView(p *Player, before []state.ID) (ids []state.ID) {
	for kind, k := range m.world.game.Kinds() {
		for _, e := range m.world.tables[kind].entities {
			if e.value != nil && (e.owner == p || k.Viewed.Axes() < 2 || m.plainlySees(p, e, slices.Contains(before, e.id))) {
				ids = append(ids, e.id)
			}
		}
	}
	return ids
}

func (m *meadow) plainlySees(p *Player, e *entity, sawBefore bool) bool {
	at := *(*spot)(e.value)
	radius := p.area.radius
	if radius < 0 || e.kind.Name == "fox" && at.Hidden {
		return false
	}
	if e.kind.Name == "tower" {
		radius = towerRadius
	}
	if sawBefore {
		radius *= leaveFactor
	}
	return radius == 0 || math.Hypot(math.Round(2*at.X)/2-p.area.x, math.Round(2*at.Y)/2-p.area.y) <= radius
}

func (m *meadow) view(p *Player) (ids []state.ID) {
	for kind := range m.kinds {
		ids = slices.AppendSeq(ids, idsIn(m.viewOf(p).Sight, kind))
	}
	return ids
}

func eachSeed(t *testing.T, story func(*testing.T, *meadow)) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { story(t, newMeadow(t, seed)) })
	}
}

func TestViewsAtJoinsAndTicksAreThoseOfAskingAboutEveryEntity(t *testing.T) {
	eachSeed(t, func(t *testing.T, m *meadow) {
		saw := map[*Player][]state.ID{}
		check := func(p *Player) {
			got, want := m.view(p), m.plainView(p, saw[p])
			if !slices.Equal(got, want) {
				t.Fatalf("tick %d: player %d sees\n%v, want\n%v", m.Tick(), p.id, got, want)
			}
			saw[p] = got
			for _, e := range p.owned.all() {
				if e.owner != p || !(state.Sight{Frame: m.viewOf(p).Owned}).Sees(e.kind.Index(), e.id) {
					t.Fatalf("player %d has entity %d among its own", p.id, e.id)
				}
			}
		}
		m.onTick = func() { m.change(100) }
		// Some joins change too much for a list, so that the grid is built again.
		m.onJoin = func(*Player) { m.change([]int{0, 40, 40, 40, 40, 6000}[m.random.IntN(6)]) }
		for range 12 {
			for range m.random.IntN(3) {
				check(m.joinByStream().link.player)
			}
			m.run(2, func() {
				for _, p := range m.Players() {
					check(p)
				}
			})
		}
	})
}

func TestEventsGoToThoseWhomAskingAboutEachWouldFind(t *testing.T) {
	eachSeed(t, func(t *testing.T, m *meadow) {
		var peers []*peer
		for range 12 {
			peers = append(peers, m.joinByStream())
		}
		var emitted []event
		m.onTick = func() {
			m.look(m.anyPlayer())
			for range []int{1, 5, 200}[m.random.IntN(3)] {
				m.change(2)
				m.emitAny()
			}
			m.events.locate(&m.world)
			emitted = slices.Clone(m.events.events)
		}
		for range 40 {
			m.at = m.Deadline()
			m.Step(m.at)
			want := make([][]uint64, len(peers))
			for i, peer := range peers {
				want[i] = plainAudience(emitted, peer.link.player)
				peer.sent = nil
			}
			m.Flush(m.at)
			for i, peer := range peers {
				var got []uint64
				for _, ev := range peer.snapshot().Events {
					got = append(got, uint64(ev.Revision))
				}
				if !slices.Equal(got, want[i]) {
					t.Fatalf("tick %d: player %d got the events\n%v, want\n%v", m.Tick(), i, got, want[i])
				}
				if peer.snapshot().SnapshotID != 0 {
					peer.ack()
				}
			}
		}
	})
}

func (m *meadow) emitAny() {
	value := unsafe.Pointer(new(rigNote))
	about := m.anyEntity()
	switch m.random.IntN(8) {
	case 0:
		m.Emit(m.note, value)
	case 1:
		m.anyPlayer().Emit(m.note, value)
	case 2:
		// This is what a step emits.
		m.events.add(&m.env, event{declared: m.note, value: value, about: about, cause: Cause{Player: m.anyPlayer(), Entity: about.id}})
	case 3, 4:
		if about.value != nil && about.kind.Viewed.Axes() == 2 {
			*(*spot)(about.value) = m.anywhere()
		}
		m.Despawn(about.kind, about.id)
		m.spawn()
		fallthrough
	default:
		m.EmitAbout(about.id, m.note, value)
	}
}

func plainAudience(events []event, p *Player) (revisions []uint64) {
	for _, ev := range events {
		if ev.only == p || ev.only == nil && ev.concerns(p) {
			revisions = append(revisions, uint64(ev.revision))
		}
	}
	return revisions
}

func TestABotsEntitiesDoNotPileUp(t *testing.T) {
	m := newMeadow(t, 1)
	bot := m.AddBot()
	for range 1000 {
		id := m.Spawn(m.kinds[0], unsafe.Pointer(new(spot)))
		m.SetOwner(m.kinds[0], id, bot)
		m.Despawn(m.kinds[0], id)
	}
	if n := len(bot.owned.sorted) + len(bot.owned.added); n > 2 {
		t.Errorf("it holds %d entities that are gone", n)
	}
}
