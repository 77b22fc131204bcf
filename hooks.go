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

// An optionalHook is an interface with one method.
type optionalHook struct {
	wanted reflect.Type
	// lookUp has the method's name as a constant. With any other, the linker would keep every method of the program.
	lookUp func(reflect.Type) (reflect.Method, bool)
}

var optionalHooks = []optionalHook{
	{reflect.TypeFor[Leaver](), func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("Leave") }},
	{reflect.TypeFor[Dropper](), func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("Drop") }},
	{reflect.TypeFor[Returner](), func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("Return") }},
	{reflect.TypeFor[Drainer](), func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("Drain") }},
	{reflect.TypeFor[Closer](), func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("Close") }},
	{reflect.TypeFor[Waker](), func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("Wake") }},
	{reflect.TypeFor[Usher](), func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("Spectate") }},
	{reflect.TypeFor[MoveWatcher](), func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("MoveFailed") }},
}

// checkHooks finds a method that is named like a hook, and that would never be called.
func checkHooks(m Match) error {
	match := reflect.TypeOf(m)
	if match == nil {
		return errors.New("the rules' Open returned no match")
	}
	for _, hook := range optionalHooks {
		want, _ := hook.lookUp(hook.wanted)
		method, named := hook.methodOf(match)
		switch {
		case !named || match.Implements(hook.wanted):
		case reflect.PointerTo(match).Implements(hook.wanted):
			return fmt.Errorf("the hook %s of %v has a pointer receiver, so Open must return a *%[2]v", want.Name, match)
		case takesZoneOrPlayer(method) || !hook.isEmbeddedIn(match):
			return fmt.Errorf("the method %s of %v is named like a hook, and so must be a %v", want.Name, match, want.Type)
		}
	}
	return nil
}

// methodOf finds the method of that name of a type or of its pointer.
func (h optionalHook) methodOf(t reflect.Type) (reflect.Method, bool) {
	if method, ok := h.lookUp(t); ok {
		return method, true
	}
	return h.lookUp(reflect.PointerTo(t))
}

func takesZoneOrPlayer(method reflect.Method) bool {
	for in := range method.Type.Ins() {
		if in == reflect.TypeFor[*Zone]() || in == reflect.TypeFor[*Player]() {
			return true
		}
	}
	return false
}

// isEmbeddedIn reports whether a match embeds something with a method of that name, as a database has Close.
func (h optionalHook) isEmbeddedIn(match reflect.Type) bool {
	if match.Kind() == reflect.Pointer {
		match = match.Elem()
	}
	if match.Kind() != reflect.Struct {
		return false
	}
	for field := range match.Fields() {
		if _, has := h.methodOf(field.Type); has && field.Anonymous {
			return true
		}
	}
	return false
}
