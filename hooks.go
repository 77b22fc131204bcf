package tactus

import (
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/wire"

	"github.com/tactus-netcode/tactus/internal/zone"
)

func hooksOf(m Match, z *Zone) zone.Hooks {
	if err := checkHooks(m); err != nil {
		panic(fmt.Errorf("tactus: %w", err))
	}
	about := func(hook func(*Zone, *Player)) func(*zone.Player) {
		return func(p *zone.Player) { hook(z, handle.Cast[Player](p)) }
	}
	h := zone.Hooks{
		Join: func(p *zone.Player) error { return m.Join(z, handle.Cast[Player](p)) },
		Tick: func() { m.Tick(z) },
	}
	if m, ok := m.(Leaver); ok {
		h.Leave = about(m.Leave)
	}
	if m, ok := m.(Dropper); ok {
		h.Drop = about(m.Drop)
	}
	if m, ok := m.(Returner); ok {
		h.Return = about(m.Return)
	}
	if m, ok := m.(Drainer); ok {
		h.Drain = func() { m.Drain(z) }
	}
	if m, ok := m.(Closer); ok {
		h.Close = func() { m.Close(z) }
	}
	if m, ok := m.(Waker); ok {
		h.Wake = func(absence time.Duration) error { return m.Wake(z, absence) }
	}
	if m, ok := m.(Usher); ok {
		h.Spectate = func(p *zone.Player) error { return m.Spectate(z, handle.Cast[Player](p)) }
	}
	if m, ok := m.(MoveWatcher); ok {
		h.MoveFailed = func(p *zone.Player, to string, why *wire.Goodbye) {
			m.MoveFailed(z, handle.Cast[Player](p), to, &CloseError{Code: why.Code, Reason: why.Reason})
		}
	}
	return h
}

// optionalHooks each have one method.
var optionalHooks = []reflect.Type{
	reflect.TypeFor[Leaver](), reflect.TypeFor[Dropper](), reflect.TypeFor[Returner](),
	reflect.TypeFor[Drainer](), reflect.TypeFor[Closer](), reflect.TypeFor[Waker](),
	reflect.TypeFor[Usher](), reflect.TypeFor[MoveWatcher](),
}

// checkHooks finds a method that is named like a hook, and that would never be called.
func checkHooks(m Match) error {
	match := reflect.TypeOf(m)
	if match == nil {
		return errors.New("the rules' Open returned no match")
	}
	for _, hook := range optionalHooks {
		want := hook.Method(0)
		method, named := methodOf(match, want.Name)
		switch {
		case !named || match.Implements(hook):
		case reflect.PointerTo(match).Implements(hook):
			return fmt.Errorf("the hook %s of %v has a pointer receiver, so Open must return a *%[2]v", want.Name, match)
		case takesZoneOrPlayer(method) || !embeds(match, want.Name):
			return fmt.Errorf("the method %s of %v is named like a hook, and so must be a %v", want.Name, match, want.Type)
		}
	}
	return nil
}

// methodOf finds a method of a type or of its pointer.
func methodOf(t reflect.Type, name string) (reflect.Method, bool) {
	if method, ok := t.MethodByName(name); ok {
		return method, true
	}
	return reflect.PointerTo(t).MethodByName(name)
}

func takesZoneOrPlayer(method reflect.Method) bool {
	for in := range method.Type.Ins() {
		if in == reflect.TypeFor[*Zone]() || in == reflect.TypeFor[*Player]() {
			return true
		}
	}
	return false
}

// embeds reports whether a match embeds something with a method of that name, as a database has Close.
func embeds(match reflect.Type, name string) bool {
	if match.Kind() == reflect.Pointer {
		match = match.Elem()
	}
	if match.Kind() != reflect.Struct {
		return false
	}
	for field := range match.Fields() {
		if _, has := methodOf(field.Type, name); has && field.Anonymous {
			return true
		}
	}
	return false
}
