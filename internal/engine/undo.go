package engine

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/state"
)

// An undo takes back what a Join did before it refused its player. The profile is not saved then, so whatever Join
// moved between it and persistent state has to go back too, or it would be doubled or lost.
type undo struct {
	// lastID is the newest entity from before Join.
	lastID state.ID
	// before has a copy of each persistent entity that Join has reached.
	before map[*entity]reflect.Value
}

var errJoinRefused = &commitError{text: "the join was refused, and nothing of it is saved", cause: ErrNotSaved}

// askJoin calls the game's Join. After an error the player is gone, and has left nothing behind.
func (z *Zone) askJoin(p *Player) error {
	if z.hooks.Join == nil {
		return nil
	}
	u, commits := &undo{lastID: z.lastID}, z.saver.countWaiting()
	z.undo = u
	err := z.hooks.Join(p)
	z.undo = nil
	if err == nil {
		return nil
	}
	p.Release()
	u.restore(&z.world)
	z.saver.discard(p)
	z.dismiss(p)
	p.session.forget()
	z.saver.failWaiting(commits, errJoinRefused)
	return err
}

// touch returns an entity's struct, which the game may be about to change.
func (u *undo) touch(e *entity) unsafe.Pointer {
	if u != nil && e.kind.saved != nil && e.id <= u.lastID {
		u.remember(e)
	}
	return e.value
}

func (u *undo) remember(e *entity) {
	if _, ok := u.before[e]; ok {
		return
	}
	if u.before == nil {
		u.before = map[*entity]reflect.Value{}
	}
	u.before[e] = clone(reflect.NewAt(e.kind.Type.GoType(), e.value).Elem())
}

func (u *undo) restore(w *world) {
	for i := range w.tables {
		entities := w.tables[i].entities
		for n := len(entities); n > 0 && entities[n-1].id > u.lastID; n-- {
			w.despawn(entities[n-1])
		}
	}
	for e, before := range u.before {
		if e.value == nil {
			e.value, e.remains = e.remains, nil
			w.tables[e.kind.index].live++
		}
		reflect.NewAt(before.Type(), e.value).Elem().Set(before)
	}
}

// clone returns a copy that shares no slice or map in an exported field.
func clone(v reflect.Value) reflect.Value {
	out := reflect.New(v.Type()).Elem()
	out.Set(v)
	unshare(out)
	return out
}

func unshare(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			// What is not saved may be anything, a cycle included.
			if value.CanSet() && !slices.Contains(strings.Split(field.Tag.Get("tactus"), ","), "transient") || field.Anonymous && value.Kind() == reflect.Struct {
				unshare(value)
			}
		}
	case reflect.Slice:
		if v.IsNil() {
			return
		}
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			unshare(v.Index(i))
		}
	case reflect.Map:
		if v.IsNil() {
			return
		}
		entries := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, value := range v.Seq2() {
			entries.SetMapIndex(key, clone(value))
		}
		v.Set(entries)
	}
}
