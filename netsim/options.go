package netsim

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/playout"
)

// ClientOptions describe a simulated player's machine, and what it joins. The zero value works.
type ClientOptions struct {
	// These say what the client joins, and are as in package client. The default is the default zone.
	Zone, Room                               string
	CreateRoom, QuickMatch, Browse, Spectate bool
	Queue                                    *tactus.Queue
	Party                                    tactus.Party
	Filter                                   tactus.Filter
	JoinData                                 tactus.JoinValue
	Params                                   tactus.ParamsValue

	// Transport is as in package client: "websocket" sends everything on the stream. The default, "auto", is
	// "webtransport" here.
	Transport string

	// FPS is the frame rate, from 1 to 1,000. The default is 60.
	FPS float64
	// SkewPPM is how much faster the client's clock runs than the server's, in parts per million.
	SkewPPM float64
	// TimerResolution rounds the client's clock down, as browsers do.
	TimerResolution time.Duration

	// View and Lead are as in package client.
	View playout.Options
	Lead clock.LeadOptions

	// Setup adds the game's callbacks before the first packet, and again after each [Client.Reload].
	Setup func(*tactus.Replica)
}

// Validate returns an error that names the first option that makes no sense.
func (o ClientOptions) Validate() error {
	switch {
	case !slices.Contains([]string{"", "auto", "webtransport", "websocket"}, o.Transport):
		return fmt.Errorf("unknown transport %q: choose auto, webtransport or websocket", o.Transport)
	case o.FPS != 0 && !(o.FPS >= 1 && o.FPS <= 1000):
		return fmt.Errorf("a frame rate of %g is not in 1 to 1000", o.FPS)
	case !(o.SkewPPM >= -1e5 && o.SkewPPM <= 1e5):
		return fmt.Errorf("a skew of %g ppm is not in -100000 to 100000", o.SkewPPM)
	case o.TimerResolution < 0 || o.TimerResolution > time.Second:
		return fmt.Errorf("a timer resolution of %v is not in 0 to 1s", o.TimerResolution)
	case o.View.Delay < 0 || o.View.Price < 0 || o.Lead.Fixed < 0 || o.Lead.Price < 0:
		return errors.New("a delay, lead or price must not be negative")
	}
	wish := o.wish()
	return wish.Check()
}

func (o ClientOptions) wish() replica.Wish {
	return replica.Wish{
		Zone: o.Zone, CreateRoom: o.CreateRoom, Room: o.Room, QuickMatch: o.QuickMatch, Browse: o.Browse, Spectate: o.Spectate,
		QueueZone: o.Queue.Zone(), Party: o.Party.Code, PartySize: o.Party.Size,
		JoinData: *handle.Cast[protocol.Data](&o.JoinData),
		Params:   *handle.Cast[protocol.Data](&o.Params),
		Filter:   *handle.Cast[protocol.Data](&o.Filter),
	}
}
