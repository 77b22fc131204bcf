package netsim

import (
	"fmt"

	"github.com/tactus-netcode/tactus/internal/wire"
)

const defaultZone = "main"

func (w *World) route(hello *wire.Hello) (*zone, *wire.Goodbye) {
	if hello.CreateRoom {
		return w.open(fmt.Sprintf("%X", w.bytes(3))), nil
	}
	return w.open(hello.Zone), nil
}
