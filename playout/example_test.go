package playout_test

import (
	"fmt"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/playout"
)

// A server ticks 20 times a second, each snapshot takes 30 ms, and the client draws 100 frames a second.
func ExampleClock() {
	const interval, transit = 50 * time.Millisecond, 30 * time.Millisecond
	view := playout.NewClock(playout.Options{})
	for now := time.Duration(0); now <= 5*time.Second; now += 10 * time.Millisecond {
		if sent := now - transit; sent > 0 && sent%interval == 0 {
			view.Arrive(playout.Arrival{Time: clock.NetworkTime(sent), At: clock.Instant(now), Interval: interval})
		}
		if frame, ok := view.Advance(clock.Instant(now)); ok && now == 5*time.Second {
			fmt.Println("drawing", (now - time.Duration(frame.Time)).Round(10*time.Millisecond), "ago")
		}
	}
	fmt.Println("bad frames:", view.Stats().BadFrames)
	// Output:
	// drawing 80ms ago
	// bad frames: 0
}

func ExampleCutscene_Playhead() {
	intro := playout.Cutscene{SequenceID: 1, StartedAt: clock.NetworkTime(10 * time.Second)}
	fmt.Println(intro.Playhead(clock.NetworkTime(7 * time.Second)))
	fmt.Println(intro.Playhead(clock.NetworkTime(12 * time.Second)))
	fmt.Println(playout.Cutscene{}.Playhead(clock.NetworkTime(12 * time.Second)))
	// Output:
	// -3s true
	// 2s true
	// 0s false
}
