package arena

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
)

const (
	// Up to maxBotRooms rooms at a time get bots, up to maxRoomBots each. Past that, a room goes without.
	maxBotRooms = 16
	maxRoomBots = 3
	botFPS      = 30
)

// A Fleet flies bots over real connections: some in the lobby, and more in each room.
type Fleet struct {
	size      int
	log       *slog.Logger
	roomSlots chan struct{} // one for each room that has bots
	invited   chan string
}

// NewFleet returns a fleet that keeps size bots in the lobby.
func NewFleet(size int, log *slog.Logger) *Fleet {
	return &Fleet{size: size, log: log, roomSlots: make(chan struct{}, maxBotRooms), invited: make(chan string, maxBotRooms)}
}

// Send has bots join a room, if there are any to spare, and stay for as long as a person does. It does not wait, so it
// suits [Rules].
func (f *Fleet) Send(room string) {
	select {
	case f.roomSlots <- struct{}{}:
		f.invited <- room
	default:
	}
}

// Run flies the bots on the server at url until ctx ends, and returns once they have left.
func (f *Fleet) Run(ctx context.Context, url string) {
	var squads sync.WaitGroup
	defer squads.Wait()
	squads.Go(func() { f.squad(ctx, url, "", f.size) })
	for {
		select {
		case <-ctx.Done():
			return
		case room := <-f.invited:
			squads.Go(func() {
				f.squad(ctx, url, room, min(f.size, maxRoomBots))
				<-f.roomSlots
			})
		}
	}
}

func (f *Fleet) squad(ctx context.Context, url, room string, size int) {
	var bots sync.WaitGroup
	for n := range size {
		bots.Go(func() {
			err := flyBot(ctx, url, room, NewBot(n))
			if ctx.Err() == nil && !errors.Is(err, context.Canceled) {
				f.log.Warn("a bot has stopped", "room", room, "cause", err)
			}
		})
	}
	bots.Wait()
}

func flyBot(ctx context.Context, url, room string, bot *Bot) error {
	c, err := client.Dial(ctx, url, Game, client.Options{Room: room, JoinData: bot.JoinData()})
	if err != nil {
		return err
	}
	defer c.Close()
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	c.OnInput(bot.Frame)
	return c.Run(ctx, botFPS, func(r *tactus.Replica) {
		// Bots that stayed would keep the room open for ever.
		if room != "" && onlyBots(r) {
			leave()
		}
	})
}

func onlyBots(r *tactus.Replica) (only bool) {
	for _, s := range ships.View(r) {
		only = s.Pilot.Bot
		if !only {
			break
		}
	}
	return only
}
