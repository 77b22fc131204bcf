package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/server"
)

func Example() {
	host := newHost(server.Options{})
	defer host.stop()

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	c, err := client.Dial(ctx, host.url, game, client.Options{Zone: "yard"})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	_ = c.Run(ctx, 60, func(r *tactus.Replica) {
		for _, ball := range balls.View(r) {
			if ball.X > 0.1 && ctx.Err() == nil {
				fmt.Println("a ball rolls in the", r.Zone())
				stop()
			}
		}
	})
	// Output: a ball rolls in the yard
}
