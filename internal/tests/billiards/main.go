package main

import (
	"context"
	"log"
	"math"
	"net/http"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/linkspec"
	"github.com/tactus-netcode/tactus/server"
)

// With one player the table has 50 bodies.
const (
	botCount  = 5
	ballCount = 44
)

type match struct{}

func open(z *tactus.Zone) tactus.Match {
	// With no drag every body keeps moving, which is the most work for a client.
	for range ballCount {
		balls.Spawn(z, Ball{Body: Body{Pos: randomVec(z), Vel: randomVec(z)}})
	}
	for range botCount {
		seat(z, z.AddBot())
	}
	return match{}
}

func seat(z *tactus.Zone, p *tactus.Player) {
	stick.Control(p, discs.Spawn(z, Disc{Body: Body{Pos: randomVec(z)}}))
}

func randomVec(z *tactus.Zone) Vec {
	return Vec{halfSide * (2*z.Rand().Float64() - 1), halfSide * (2*z.Rand().Float64() - 1)}
}

func (match) Join(z *tactus.Zone, p *tactus.Player) error {
	seat(z, p)
	return nil
}

// Tick has the bots turn at random, so that a client's guesses are wrong and it has to replay.
func (match) Tick(z *tactus.Zone) {
	for bot := range z.Bots() {
		dy, dx := math.Sincos(2 * math.Pi * z.Rand().Float64())
		if err := stick.SetFor(bot, Stick{DX: dx, DY: dy}); err != nil {
			log.Fatal(err)
		}
	}
}

func main() {
	rules := tactus.Rules{Game: game, Open: open, Settings: tactus.Settings{Rate: 60}}
	s, err := server.New(rules, server.Options{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Type", "text/html") }),
		Degrade: func(*http.Request) (linkspec.Link, error) { return linkspec.Link{RTT: 150 * time.Millisecond}, nil },
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := s.ListenAndServe(context.Background(), server.ListenOptions{Addr: "127.0.0.1:0"}); err != nil {
		log.Fatal(err)
	}
}
