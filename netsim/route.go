package netsim

import (
	"github.com/tactus-netcode/tactus/internal/engine"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// route finds or opens the zone that a hello asks for, by the server's rules for names and room codes.
func (w *World) route(hello *wire.Hello, moved bool) (*zone, *wire.Goodbye) {
	if hello.CreateRoom {
		code := engine.NewRoomCode(w.rand)
		for w.find(code) != nil {
			code = engine.NewRoomCode(w.rand)
		}
		return w.open(code), nil
	}
	name, room, refusal := engine.ZoneName(hello.Zone)
	switch {
	case refusal != nil:
		return nil, refusal
	case room && !moved && w.find(name) == nil:
		return nil, engine.NoRoom(name)
	}
	return w.open(name), nil
}
