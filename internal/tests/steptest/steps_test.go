// Package steptest records the steps of a small game, which the npm package's tests replay.
package steptest

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/tests/golden"
	"github.com/tactus-netcode/tactus/netsim"
)

type (
	ship struct {
		Bolt    tactus.ID
		X       float64           `tactus:"lerp,step=0.01"`
		ReadyAt clock.NetworkTime `tactus:"owner"`
		Fired   map[string]int    `tactus:"len=2"`
	}
	bolt struct {
		X    float32 `tactus:"lerp"`
		Left int
		By   tactus.ID
	}
	stick struct {
		DX   int8 `tactus:"min=-1,max=1"`
		Fire bool `tactus:"press"`
	}
	shot struct {
		X float64 `tactus:"step=0.5"`
	}
	level struct {
		Walls []float64 `tactus:"len=2"`
	}
)

var (
	game   = tactus.NewGame("range")
	ships  = tactus.NewKind[ship](game, "ship")
	bolts  = tactus.NewMovingKind(game, "bolt", fly)
	levels = tactus.NewShared[level](game, "level")
	shots  = tactus.NewEvent[shot](game, "shot")
	sticks = tactus.NewInput(game, "stick", ships, move)
)

func move(step *tactus.Step, s *ship, in stick) {
	// The conversion forbids a fused multiply-add, so that the recording is the same on every host.
	s.X += float64(float64(in.DX) * 7 * step.DT())
	if s.X > levels.Get(step).Walls[0] {
		s.X = 0
		step.Teleport()
	}
	if in.Fire && step.Now() >= s.ReadyAt {
		s.ReadyAt = step.Now().Add(100 * time.Millisecond)
		s.Fired["bolts"]++
		shots.Emit(step, shot{X: s.X})
		s.Bolt = bolts.Spawn(step, bolt{X: float32(s.X), Left: 3, By: step.Entity()})
	}
}

func fly(step *tactus.Step, b *bolt) bool {
	b.X += float32(9 * step.DT())
	b.Left--
	return b.Left > 0
}

// play returns the recording, if one is asked for, and everything that was sent.
func play(t *testing.T, most int) (recording, traffic []byte) {
	world, err := netsim.New(tactus.Rules{Game: game, Open: tactus.OnJoin(func(z *tactus.Zone, p *tactus.Player) error {
		levels.Get(z).Walls = []float64{1}
		sticks.Control(p, ships.Spawn(z, ship{Fired: map[string]int{}}))
		return nil
	})}, netsim.Options{Seed: 1, OnPacket: func(p netsim.Packet) { traffic = append(traffic, p.Bytes...) }})
	if err != nil {
		t.Fatal(err)
	}
	client := world.Join("ada", netsim.Link{})
	client.OnFrame(func(r *tactus.Replica) { _ = sticks.Set(r, stick{DX: 1, Fire: true}) })
	var steps *netsim.Steps
	if most > 0 {
		steps = world.RecordSteps(most)
	}
	world.Run(5 * time.Second)
	levels.Get(world.Zone("")).Walls[0] = 1.5
	world.Run(5 * time.Second)
	if err := world.Err(); err != nil {
		t.Fatal(err)
	}
	if steps != nil {
		recording = steps.JSON()
	}
	return recording, traffic
}

func TestVectors(t *testing.T) {
	recording, _ := play(t, 30)
	golden.Check(t, "../../../testdata/steps.json", recording)
}

func TestRecordingIsBoundedAndCoversTheRun(t *testing.T) {
	text, _ := play(t, 20)
	var recording struct {
		Shared []any
		Calls  []struct {
			Kind string
			Now  int
		}
	}
	if err := json.Unmarshal(text, &recording); err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, call := range recording.Calls {
		counts[call.Kind]++
	}
	if counts["ship"] != 20 || counts["bolt"] != 20 || len(recording.Shared) != 2 {
		t.Fatalf("kept %v calls and %d shared states, want 20 of each function and 2", counts, len(recording.Shared))
	}
	if first, last := recording.Calls[0].Now, recording.Calls[39].Now; first > 2500 || last < 7500 {
		t.Errorf("the calls span %d to %d ms of a run of 10 s", first, last)
	}
}

func TestRecordingChangesNothing(t *testing.T) {
	_, plain := play(t, 0)
	if _, recorded := play(t, 20); !bytes.Equal(plain, recorded) {
		t.Error("a recorded run sent other bytes")
	}
}
