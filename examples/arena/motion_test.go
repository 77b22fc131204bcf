package arena

import (
	"math"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestAShipMovesAtOnceAndIsSeenToMoveSteadily(t *testing.T) {
	const tick, frame = time.Second / 30, time.Second / 60
	for _, transport := range []string{"webtransport", "websocket"} {
		t.Run(transport, func(t *testing.T) {
			w := newWorld(t, nil)
			link := netsim.Link{RTT: 150 * time.Millisecond}
			ada := &player{w: w, Client: w.JoinWith("", link, netsim.ClientOptions{Transport: transport})}
			bob := &player{w: w, Client: w.JoinWith("", link, netsim.ClientOptions{Transport: transport})}
			w.Run(time.Second)
			// Nothing stands in the way along this line.
			const start = 100
			ada.place(start, 180)
			w.Run(2 * time.Second)

			if err := stick.Set(ada.Replica(), Stick{DX: 1}); err != nil {
				t.Fatal(err)
			}
			w.until("the ship is drawn elsewhere", tick+2*frame, func() bool { return ada.sees(ada).X > start+0.01 })
			if x := ada.ship().X; x != start {
				t.Errorf("the server had moved it already, to %g", x)
			}

			w.until("it is seen at full speed", 2*time.Second, func() bool { return bob.sees(ada).X > start+200 })
			var drawn []float64
			bob.OnFrame(func(*tactus.Replica) { drawn = append(drawn, bob.sees(ada).X) })
			w.until("120 frames are drawn", 3*time.Second, func() bool { return len(drawn) > 120 })
			for i := 1; i < len(drawn); i++ {
				if speed := (drawn[i] - drawn[i-1]) / frame.Seconds(); math.Abs(speed/shipSpeed-1) > 0.05 {
					t.Errorf("frame %d shows a speed of %.0f", i, speed)
				}
			}
		})
	}
}
