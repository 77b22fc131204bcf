package game

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/internal/state"
)

var errDroppedAndSaved = errors.New("it cannot be both persistent and named in DropSaved")

// Persist has a kind or shared state saved with its zone.
func (k *Kind) Persist(migrations []savecodec.Migration) (err error) {
	if k.game.frozen() {
		return errFrozen
	}
	if slices.Contains(k.game.dropped, k.Name) {
		return errDroppedAndSaved
	}
	k.Saved, err = savecodec.Declare(k.Type.GoType(), migrations...)
	return err
}

// DropSaved gives up what was saved under the name of a kind or shared state.
func (g *Game) DropSaved(name string) error {
	switch {
	case g.frozen():
		return errFrozen
	case slices.ContainsFunc(g.kinds, func(k *Kind) bool { return k.Name == name && k.Saved != nil }):
		return errDroppedAndSaved
	}
	g.dropped = append(g.dropped, name)
	return nil
}

// SaveSchema returns what a frozen game loads a zone's save by.
func (g *Game) SaveSchema(version uint64) savecodec.Schema {
	schema := savecodec.Schema{
		Version: version, Dropped: g.dropped, Kinds: map[string]*savecodec.Type{}, Shared: map[string]*savecodec.Type{},
	}
	for _, k := range g.kinds {
		switch {
		case k.Saved == nil:
		case k.IsShared():
			schema.Shared[k.Name] = k.Saved
		default:
			schema.Kinds[k.Name] = k.Saved
		}
	}
	return schema
}

// Rename has a persistent kind or shared state load what was saved under other names.
func (k *Kind) Rename(former []string) error {
	switch {
	case k.game.frozen():
		return errFrozen
	case k.Saved == nil:
		return errors.New("call Persist before Was")
	}
	for _, name := range former {
		if name == "" || name == k.Name {
			return fmt.Errorf("%q cannot be its former name", name)
		}
		for _, other := range k.game.kinds {
			if other.Saved != nil && slices.Contains(other.Saved.FormerNames(), name) {
				return fmt.Errorf("%q has the former name %q already", other.Name, name)
			}
		}
		k.Saved.Rename(name)
	}
	return nil
}

// A Profile is the declaration of what each account owns.
type Profile struct {
	Declared
	GoType reflect.Type
	Saved  *savecodec.Type
}

// DeclareProfile gives the game its profile. It is no part of the schema, since it never travels.
func (g *Game) DeclareProfile(t reflect.Type, migrations []savecodec.Migration) (*Profile, error) {
	saved, err := savecodec.Declare(t, migrations...)
	switch {
	case g.frozen():
		return nil, errFrozen
	case g.profile != nil:
		return nil, errors.New("a game has one profile, and this one has it already")
	case err != nil:
		return nil, err
	}
	g.profile = &Profile{Declared: Declared{Declaration: state.Declaration{Name: t.String()}, game: g}, GoType: t, Saved: saved}
	return g.profile, nil
}

// Profile returns the game's profile, or nil.
func (g *Game) Profile() *Profile { return g.profile }

// HasProfile reports whether the game has declared a profile.
func (g *Game) HasProfile() bool { return g.profile != nil }

// SavesWorld reports whether any kind or shared state is persistent.
func (g *Game) SavesWorld() bool {
	return slices.ContainsFunc(g.kinds, func(k *Kind) bool { return k.Saved != nil })
}

// Saves reports whether the game has anything to put in a store.
func (g *Game) Saves() bool { return g.HasProfile() || g.SavesWorld() }
