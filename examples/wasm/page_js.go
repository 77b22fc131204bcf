package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"syscall/js"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
)

func main() {
	window := js.Global()
	document := window.Get("document")
	pen := document.Call("querySelector", "canvas").Call("getContext", "2d")
	readout := document.Call("querySelector", "output")
	axis := func(less, more string) int8 { return int8(window.Call("axis", less, more).Int()) }

	c, err := client.Dial(context.Background(), "/", game, client.Options{})
	if err != nil {
		log.Fatal(err)
	}

	c.OnInput(func(r *tactus.Replica) {
		_ = stick.Set(r, Stick{DX: axis("ArrowLeft", "ArrowRight"), DY: axis("ArrowUp", "ArrowDown")})
	})

	// A callback from JavaScript must not block, so it only wakes the loop.
	frames := make(chan struct{}, 1)
	wake := js.FuncOf(func(js.Value, []js.Value) any {
		frames <- struct{}{}
		return nil
	})
	for c.Err() == nil {
		window.Call("requestAnimationFrame", wake)
		<-frames
		c.Frame(func(r *tactus.Replica) {
			draw(pen, r)
			readout.Set("value", fmt.Sprintf("%d corrections", r.Stats().Corrections))
		})
	}
	readout.Set("value", c.Err().Error())
}

func draw(pen js.Value, r *tactus.Replica) {
	pen.Call("clearRect", 0, 0, 640, 400)
	for id, puck := range pucks.View(r) {
		colour := "orange"
		if id == r.Entity() {
			colour = "cyan"
		}
		pen.Set("fillStyle", colour)
		pen.Call("beginPath")
		pen.Call("arc", puck.X, puck.Y, 12, 0, 2*math.Pi)
		pen.Call("fill")
	}
}
