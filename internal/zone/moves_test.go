package zone

import (
	"slices"
	"testing"
)

func TestTheSeatOfAPlayerWhoHasGoneWhileItWasBookedIsGivenBack(t *testing.T) {
	r := newRig(t)
	var asked []Booking
	var answer func(Booked)
	r.env.host.Book = func(b Booking, done func(Booked)) {
		asked = append(asked, b)
		answer = done
	}
	stays, goes := r.join().link.Player(), r.join().link.Player()
	r.Run(r.at, func() { Move(Destination{Name: "cave"}, []*Player{stays, goes}) })
	r.Run(r.at, func() { goes.Kick("gone") })
	answer(Booked{Zone: "cave"})
	r.RunPosted(r.at)
	if len(asked) != 2 || asked[1].To.Name != "cave" || !slices.Equal(asked[1].Release, []string{asked[0].Seats[1].ID}) {
		t.Errorf("the bookings were %+v", asked)
	}
}
