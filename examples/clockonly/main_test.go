package main

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

func TestBeamTurnsSteadilyThroughJitterAndLoss(t *testing.T) {
	const seed, frame = 1, 16 * time.Millisecond
	random, schedule, view := rand.New(rand.NewPCG(seed, 0)), clock.NewSchedule(rate), newViewer()
	tick, due, last, uneven := clock.Tick(1), 70*time.Millisecond, 0.0, 0
	for now := time.Duration(0); now < 21*time.Second; now += frame {
		for due <= now {
			packet, err := binary.Append(nil, binary.BigEndian, simulate(schedule.TimeOf(tick)))
			if err == nil && tick%10 != 0 {
				err = view.receive(packet, clock.Instant(due))
			}
			if err != nil {
				t.Fatal(err)
			}
			tick++
			due = time.Duration(schedule.TimeOf(tick)) + 30*time.Millisecond + time.Duration(random.IntN(20e6))
		}
		angle, _ := view.draw(clock.Instant(now))
		turn := math.Remainder(angle-last, 2*math.Pi) / (speed * frame.Seconds())
		last = angle
		if now > 5*time.Second && math.Abs(turn-1) > 0.15 {
			uneven++
		}
	}
	if uneven > 10 {
		t.Errorf("seed %d: %d of 1,000 frames were uneven", seed, uneven)
	}
}

func TestShortPacketIsRefused(t *testing.T) {
	if err := newViewer().receive([]byte{1, 2, 3}, 0); err == nil || !strings.Contains(err.Error(), "3 bytes") {
		t.Errorf("got %v", err)
	}
}

func TestRunsOverLoopback(t *testing.T) {
	var out strings.Builder
	if err := run(&out, 30); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`^server \d+\.\d\d s  beam +\d+°`).MatchString(out.String()) {
		t.Errorf("got %q", out.String())
	}
}
