package server

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/game"
)

const (
	// newsEvery is the least time between two rounds of news, so that a rush of joins makes few.
	newsEvery = 50 * time.Millisecond
	// roomsPerMessage keeps a message well under the megabyte that NATS takes.
	roomsPerMessage = 50
)

// shareRooms keeps the boards of a cluster's servers up to date with each other, until this one has stopped.
func (s *Server) shareRooms() {
	g := s.rules.Game
	if g.Data(game.Listing) == nil && len(g.Queues()) == 0 {
		return
	}
	rooms := s.gate.Board()
	changed := make(chan struct{}, 1)
	rooms.KeepNews(func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	go func() {
		repeats := time.NewTicker(board.RepeatEvery)
		defer repeats.Stop()
		for s.stopped.Err() == nil {
			select {
			case <-s.stopped.Done():
			case <-changed:
				s.announce(rooms.TakeNews(false))
				time.Sleep(newsEvery)
			case <-repeats.C:
				s.announce(rooms.TakeNews(true))
				rooms.ForgetSilent()
			}
		}
	}()
}

func (s *Server) announce(news []board.News) {
	for some := range slices.Chunk(news, roomsPerMessage) {
		text, _ := json.Marshal(some) // news always encodes
		s.cluster.Announce(text)
	}
}

func (s *Server) hearNews(from string, text []byte) {
	var news []board.News
	if json.Unmarshal(text, &news) == nil {
		s.gate.Board().Hear(from, news)
	}
}
