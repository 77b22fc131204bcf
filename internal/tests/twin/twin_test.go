package twin

import (
	"bytes"
	"compress/gzip"
	"flag"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
)

var (
	update = flag.Bool("update", false, "record anew")
	seed   = flag.Uint64("seed", 1, "the seed of the recording")
)

const (
	path     = "../../../testdata/twin.jsonl.gz"
	maxBytes = 750_000
	length   = 60 * time.Second
)

// A story is what the player, the game and the network do.
type story struct {
	*rig
	match
	rand        *rand.Rand
	input       Stick
	sent        int
	hiddenUntil clock.Instant
}

func (s *story) at(second int) {
	ownShip := func(change func(*tactus.Player, *Ship)) {
		s.onServer(func(z *tactus.Zone) {
			for p := range z.Players() {
				change(p, ships.Get(z, p.Entity()))
			}
		})
	}
	switch second {
	case 5, 7:
		ownShip(func(_ *tactus.Player, ship *Ship) { ship.X, ship.Ammo = ship.X+3, 0 })
	case 6, 8:
		ownShip(func(_ *tactus.Player, ship *Ship) { ship.Ammo = 1000 })
	case 9, 14, 29, 32:
		s.paused = !s.paused
	case 15:
		s.onServer(func(z *tactus.Zone) { level.Get(z).Speed, level.Get(z).Tiles = 9, s.rand.Perm(800) })
	case 16:
		s.onServer(func(z *tactus.Zone) { _ = z.SetRate(20) })
	case 19:
		s.onServer(func(z *tactus.Zone) { level.Get(z).Tiles = nil })
	case 20:
		s.cut(1500 * ms)
	case 24:
		s.drop()
	case 27:
		s.hiddenUntil = s.now.Add(1500 * ms)
	case 33, 34:
		s.call(func() { s.core.SetPrediction(second == 34) }, "prediction", second == 34)
	case 35, 36:
		s.call(func() { s.core.SetInterpolation(second == 36) }, "interpolation", second == 36)
	case 37:
		s.call(s.core.ResetView, "reset")
		s.onServer(func(z *tactus.Zone) { _ = z.SetRate(30) })
	case 40:
		s.reload()
	case 44:
		s.cut(7 * time.Second)
	case 56:
		ownShip(func(p *tactus.Player, _ *Ship) { p.Move("other") })
	}
}

// play is the player's part of a frame.
func (s *story) play() {
	r := s.replica()
	next := s.input
	if r.Status() == tactus.Connecting {
		return
	}
	next.Fire = s.rand.IntN(15) == 0
	next.Dash = s.rand.IntN(150) == 0
	if s.rand.IntN(25) == 0 {
		next.DX = int8(s.rand.IntN(5) - 2)
		next.Aim = float64(s.rand.IntN(13) - 6)
	}
	if s.paused {
		next = Stick{Aim: next.Aim}
	}
	if next != s.input {
		s.input = next
		s.call(func() { _ = stick.Set(r, next) }, "input", plain(next))
	}
	if s.rand.IntN(20) > 0 {
		return
	}
	s.sent++
	note := Note{N: s.sent}
	name := []string{"chat", "wave", "goto", "ask"}[s.sent%4]
	s.call(func() {
		if name == "ask" {
			ask.Send(r, note, s.noteOutcome)
		} else if err := messages[name].SendAt(r, note, s.local.Add(-5*ms)); err != nil {
			s.noteOutcome(Note{}, err)
		}
	}, "send", name, note.N)
}

func record(t *testing.T) *story {
	t.Helper()
	awful, err := netsim.Named("awful")
	if err != nil {
		t.Fatal(err)
	}
	s := &story{rand: rand.New(rand.NewPCG(*seed, 0))}
	settings := tactus.Settings{ViewRadius: 50, Timeout: 3 * time.Second, Linger: 3 * time.Second}
	s.rig, err = newRig(tactus.Rules{Game: game, Open: s.open, Settings: settings}, shipsCast, awful, *seed)
	if err != nil {
		t.Fatal(err)
	}
	for frameAt := clock.Instant(0); s.now.Sub(0) < length; {
		s.step()
		if s.now.Sub(0)%time.Second == 0 {
			if s.replica().Status() == tactus.Playing {
				s.readings()
			}
			s.at(int(s.now.Sub(0) / time.Second))
		}
		if s.now >= max(frameAt, s.hiddenUntil) {
			frameAt = s.now.Add(22*ms + time.Duration(s.rand.IntN(3))*quantum)
			s.frame()
			s.play()
		}
	}
	s.close()
	return s
}

func TestRecordingIsCurrent(t *testing.T) {
	s := record(t)
	for _, what := range []string{
		"spawned", "despawned", "entered", "left", "predicted", "confirmed", "withdrawn", "shot", "unshot", "bell",
		"chat", "wave", "goto", "reply", "failed", "missed", "saved",
	} {
		if s.seen[what] == 0 {
			t.Errorf("seed %d: the story has no %q, so nothing holds the TypeScript client to it", *seed, what)
		}
	}
	for _, e := range episodes {
		t.Run(e.name, func(t *testing.T) {
			stage := newStage(t)
			e.play(stage)
			s.lines.Write(stage.lines.Bytes())
		})
	}
	for _, e := range pitchEpisodes {
		t.Run(e.name, func(t *testing.T) {
			stage := newPitchStage(t, &e)
			e.play(stage)
			s.lines.Write(stage.lines.Bytes())
		})
	}
	for _, e := range crowdEpisodes {
		t.Run(e.name, func(t *testing.T) {
			stage := newCrowdStage(t, &e)
			e.play(stage)
			s.lines.Write(stage.lines.Bytes())
		})
	}
	for _, e := range lobbyEpisodes {
		t.Run(e.name, func(t *testing.T) {
			stage := newLobbyStage(t, &e)
			e.play(stage)
			s.lines.Write(stage.lines.Bytes())
		})
	}
	if *update {
		write(t, s.lines.Bytes())
	}
	if runtime.GOARCH != "amd64" {
		t.Skip("the last bits of floats differ between architectures, and the recording is from amd64")
	}
	if !bytes.Equal(read(t), s.lines.Bytes()) {
		t.Error("the Go client no longer does what was recorded: run make generate, and then the TypeScript tests")
	}
}

func write(t *testing.T, lines []byte) {
	t.Helper()
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	_, _ = w.Write(lines)
	_ = w.Close()
	if packed.Len() > maxBytes {
		t.Fatalf("the recording has %d bytes, and the limit is %d", packed.Len(), maxBytes)
	}
	if err := os.WriteFile(path, packed.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T) []byte {
	t.Helper()
	packed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	lines, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return lines
}
