package arena

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/server"
)

func TestBotsComeToARoomAndLeaveAfterItsLastPerson(t *testing.T) {
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	fleet := NewFleet(2, log)
	s, err := server.New(Rules(fleet.Send), server.Options{Logger: log})
	if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewServer(s)
	defer web.Close()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	var bots sync.WaitGroup
	bots.Go(func() { fleet.Run(ctx, web.URL) })
	defer func() {
		stop()
		bots.Wait()
		if err := s.Shutdown(t.Context()); err != nil {
			t.Error(err)
		}
	}()

	ada, err := client.Dial(ctx, web.URL, Game, client.Options{CreateRoom: true})
	if err != nil {
		t.Fatal(err)
	}
	var room string
	ada.Do(func(r *tactus.Replica) { room = r.Zone() })
	await.Until(t, "the bots are in the room", func() bool { return s.Zones()[room].Players == 3 })
	ada.Close()
	await.Until(t, "they have left, and the lobby's have not", func() bool {
		return s.Zones()[room].Players == 0 && s.Stats().Players == 2 && len(fleet.roomSlots) == 0
	})
}

func TestOnlySoManyRoomsGetBots(t *testing.T) {
	fleet := NewFleet(1, slog.Default())
	for room := range maxBotRooms + 1 {
		fleet.Send(strconv.Itoa(room))
	}
	if len(fleet.invited) != maxBotRooms {
		t.Errorf("%d rooms get bots", len(fleet.invited))
	}
}
