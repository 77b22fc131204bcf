package netsim

import (
	"fmt"

	"github.com/tactus-netcode/tactus/internal/wire"
)

const defaultZone = "main"

func (w *World) route(hello *wire.Hello) (*zone, *wire.Goodbye) {
	if hello.CreateRoom {
		code := fmt.Sprintf("%X", w.bytes(3))
		w.rooms[code] = true
		return w.open(code), nil
	}
	return w.open(hello.Zone), nil
}
