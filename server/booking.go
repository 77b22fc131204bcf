package server

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/tactus-netcode/tactus/internal/clusterapi"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// book is the server's [admission.Booker].
func (s *Server) book(b zone.Booking, done func(zone.Booked)) {
	to := destination{Destination: b.To, room: b.To.Name == ""}
	switch z := s.find(to.Name); {
	case z != nil:
		s.gate.Hold(z.host.Seats, b.Request, done)
	case s.cluster == nil || s.gate.IsOnEachServer(to.Name):
		s.openAndHold(to, b, done)
	default:
		go s.bookInCluster(to, b, true, done)
	}
}

func (s *Server) openAndHold(to destination, b zone.Booking, done func(zone.Booked)) {
	switch z, _, why := s.open(to); {
	case why != nil:
		done(zone.Booked{Refusal: why})
	case z == nil:
		done(zone.NotOpen())
	default:
		s.gate.Hold(z.host.Seats, b.Request, done)
	}
}

// bookInCluster passes a booking on at most once, so that two servers that disagree cannot keep it going.
func (s *Server) bookInCluster(to destination, b zone.Booking, mayPassOn bool, done func(zone.Booked)) {
	how := howToPlace(&to)
	if how == clusterapi.Create && to.By == zone.ByQuickMatch && s.takesZones() {
		// Only here is it known at once that the room has seats, which keeps the next player from opening another.
		how = clusterapi.CreateHere
	}
	switch err := s.place(s.stopped, &to, how); {
	case errors.Is(err, clusterapi.ErrNoZone):
		done(zone.NotOpen())
	case err != nil:
		done(zone.Booked{Refusal: s.unplaced(err)})
	case to.place.URL == "":
		s.openAndHold(to, b, done)
	case mayPassOn:
		b.To.Name = to.Name
		done(s.bookAt(to.place.URL, b))
	default:
		done(zone.Booked{Refusal: noAnswer()})
	}
}

func (s *Server) takesZones() bool { return s.stopping.Err() == nil && !s.load().Full }

func (s *Server) bookAt(url string, b zone.Booking) zone.Booked {
	ctx, cancel := context.WithTimeout(s.stopped, maxPlaceWait)
	defer cancel()
	mayOpen := !b.To.MustExist
	// The cluster has the zone there, or has offered it to that server.
	b.To.MustExist = true
	question, _ := json.Marshal(b) // a booking always encodes
	text, err := s.cluster.Ask(ctx, url, question)
	var answer zone.Booked
	if err != nil || json.Unmarshal(text, &answer) != nil {
		s.count(func(st *Stats) { st.ClusterErrors++ })
		return zone.Booked{Refusal: noAnswer()}
	}
	if answer.FoundNoZone() && mayOpen {
		// The zone has closed since the cluster was asked.
		answer.Refusal = noAnswer()
	}
	answer.URL = url
	return answer
}

// answerBooking takes one from another server, which may run another release of the game.
func (s *Server) answerBooking(question []byte, reply func([]byte)) {
	done := func(answer zone.Booked) {
		text, _ := json.Marshal(answer) // an answer always encodes
		reply(text)
	}
	var b zone.Booking
	err := json.Unmarshal(question, &b)
	if err == nil {
		b.To.Params, err = s.gate.ReadParams(b.To.Params)
	}
	switch z := s.find(b.To.Name); {
	case err != nil:
		done(zone.Booked{Refusal: protocol.Final(protocol.CodeInvalid, "%v", err)})
	case z != nil:
		s.gate.Hold(z.host.Seats, b.Request, done)
	default:
		go s.bookInCluster(destination{Destination: b.To}, b, false, done)
	}
}

func noAnswer() *wire.Goodbye {
	return protocol.Retryable(protocol.CodeUnreachable, "the zone's server did not answer")
}

// Book waits even after the connection has ended, since the next quick match must find the room that this one opens.
func (j *joiner) Book(b zone.Booking) zone.Booked {
	answers := make(chan zone.Booked, 1)
	j.server.book(b, func(answer zone.Booked) { answers <- answer })
	select {
	case answer := <-answers:
		return answer
	case <-j.server.stopped.Done():
		return zone.Booked{Refusal: protocol.ShuttingDown()}
	}
}
