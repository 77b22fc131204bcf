package engine

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/internal/state"
)

// Persist has a kind or shared state saved with its zone.
func (k *Kind) Persist(migrations []savecodec.Migration) (err error) {
	if k.game.schema != "" {
		return errFrozen
	}
	if slices.Contains(k.game.dropped, k.Name) {
		return errDroppedAndSaved
	}
	k.saved, err = savecodec.Declare(k.Type.GoType(), migrations...)
	return err
}

var errDroppedAndSaved = errors.New("it cannot be both persistent and named in DropSaved")

// DropSaved gives up what was saved under the name of a kind or shared state.
func (g *Game) DropSaved(name string) error {
	switch {
	case g.schema != "":
		return errFrozen
	case slices.ContainsFunc(g.kinds, func(k *Kind) bool { return k.Name == name && k.saved != nil }):
		return errDroppedAndSaved
	}
	g.dropped = append(g.dropped, name)
	return nil
}

// Rename has a persistent kind or shared state load what was saved under other names.
func (k *Kind) Rename(former []string) error {
	switch {
	case k.game.schema != "":
		return errFrozen
	case k.saved == nil:
		return errors.New("call Persist before Was")
	}
	for _, name := range former {
		if name == "" || name == k.Name {
			return fmt.Errorf("%q cannot be its former name", name)
		}
		for _, other := range k.game.kinds {
			if other.saved != nil && slices.Contains(other.saved.FormerNames(), name) {
				return fmt.Errorf("%q has the former name %q already", other.Name, name)
			}
		}
		k.saved.Rename(name)
	}
	return nil
}

// A Profile is the declaration of what each account owns.
type Profile struct {
	Declared
	goType reflect.Type
	saved  *savecodec.Type
}

// DeclareProfile gives the game its profile. It is no part of the schema, since it never travels.
func (g *Game) DeclareProfile(t reflect.Type, migrations []savecodec.Migration) (*Profile, error) {
	saved, err := savecodec.Declare(t, migrations...)
	switch {
	case g.schema != "":
		return nil, errFrozen
	case g.profile != nil:
		return nil, errors.New("a game has one profile, and this one has it already")
	case err != nil:
		return nil, err
	}
	g.profile = &Profile{Declared: Declared{Declaration: state.Declaration{Name: t.String()}, game: g}, goType: t, saved: saved}
	return g.profile, nil
}

// Saves reports whether the game has anything to put in a store.
func (g *Game) Saves() bool { return g.profile != nil || g.savesWorld() }

// HasProfile reports whether the game has declared a profile.
func (g *Game) HasProfile() bool { return g.profile != nil }

func (g *Game) savesWorld() bool {
	return slices.ContainsFunc(g.kinds, func(k *Kind) bool { return k.saved != nil })
}

// savedWorld is what a zone saves besides its live entities.
type savedWorld struct {
	carried *savecodec.Carried // nil in a new world
	control controlRecord
}

func (z *Zone) encodeWorld(w *savecodec.Writer) []byte {
	w.Begin(z.rules.SaveVersion, uint64(z.lastID)+1, z.saved.carried)
	for i, k := range z.rules.Game.kinds {
		switch {
		case k.saved == nil:
		case k.Mode == state.Shared:
			w.Shared(k.Name, k.saved, z.Shared(k))
		default:
			w.Kind(k.Name, k.saved)
			for _, e := range z.tables[i].entities {
				if e.value != nil {
					w.Entity(uint64(e.id), e.value)
				}
			}
		}
	}
	w.Controllers(&z.saved.control.last)
	return w.End()
}

// decodeWorld builds a world apart from the zone's own.
func (r *Rules) decodeWorld(data []byte) (world, *savecodec.Zone, error) {
	schema := savecodec.Schema{Version: r.SaveVersion, Kinds: map[string]*savecodec.Type{}, Shared: map[string]*savecodec.Type{}}
	schema.Dropped = r.Game.dropped
	for _, k := range r.Game.kinds {
		if k.saved != nil && k.Mode == state.Shared {
			schema.Shared[k.Name] = k.saved
		} else if k.saved != nil {
			schema.Kinds[k.Name] = k.saved
		}
	}
	saved, err := schema.Load(data)
	if err != nil {
		return world{}, nil, err
	}
	if saved.NextID == 0 || saved.NextID > state.MaxSteps-state.MaxDeclarations {
		return world{}, nil, fmt.Errorf("%w: its next entity ID is %d", savecodec.ErrMalformed, saved.NextID)
	}
	w := world{tables: make([]table, len(r.Game.kinds)), lastID: state.ID(saved.NextID - 1)}
	for i, k := range r.Game.kinds {
		if k.Mode == state.Shared {
			// Its ID is a fresh one, since the game may have gained shared states since the save.
			w.spawn(k, cmp.Or(saved.Shared[k.Name], reflect.New(k.Type.GoType()).UnsafePointer()))
		} else if w.tables[i], err = tableOf(k, saved.Kinds[k.Name]); err != nil {
			return world{}, nil, err
		}
	}
	return w, saved, nil
}

func tableOf(k *Kind, rows []savecodec.Entity) (table, error) {
	entities := make([]entity, len(rows))
	t := table{entities: make([]*entity, len(rows)), live: len(rows)}
	for i, row := range rows {
		if row.ID == 0 || i == state.MaxEntities {
			return table{}, fmt.Errorf("%w: the entities of the kind %q are too many, or one has the ID 0", savecodec.ErrMalformed, k.Name)
		}
		entities[i] = entity{id: state.ID(row.ID), kind: k, value: row.Value}
		t.entities[i] = &entities[i]
	}
	return t, nil
}

// warnOfCarried names what the save under a key holds and the game does not declare.
func (z *Zone) warnOfCarried(key string, carried *savecodec.Carried) {
	if names := carried.String(); names != "" {
		z.notify(SaveCarried, nil, fmt.Sprintf("%q: %s", key, names))
	}
}

// A savedProfile is one account's profile in memory.
type savedProfile struct {
	value   unsafe.Pointer
	carried *savecodec.Carried // nil in a new profile
}

func (r *Rules) newProfile() *savedProfile {
	return &savedProfile{value: reflect.New(r.Game.profile.goType).UnsafePointer()}
}

// decodeProfile may run the game's migrations.
func (z *Zone) decodeProfile(key string, game []byte) (*savedProfile, error) {
	p, err := z.rules.Game.profile.saved.LoadProfile(z.rules.SaveVersion, game)
	if err != nil {
		return nil, err
	}
	z.warnOfCarried(key, p.Carried)
	return &savedProfile{value: p.Value, carried: p.Carried}, nil
}

func (r *Rules) encodeProfile(p *savedProfile) []byte {
	return r.Game.profile.saved.SaveProfile(r.SaveVersion, savecodec.Profile{Value: p.value, Carried: p.carried})
}
