package generate_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/generate"
	"github.com/tactus-netcode/tactus/internal/tests/golden"
)

func TestTypesOfAGameWithAwkwardNames(t *testing.T) {
	type point struct{ X, Y float64 }
	type ship struct {
		Pos     point   `tactus:"lerp"`
		Aim     float64 `tactus:"angle"`
		ReadyAt clock.NetworkTime
		Shield  time.Duration `tactus:"owner"`
		Target  tactus.ID
		Cargo   map[string][]point `tactus:"len=4"`
		Grid    [2][3]bool
		Größe   int
		Quote   string `tactus:"name=it's \"*/\\ 🚀"`
		First   int    `tactus:"name=1st"`
	}
	type stick struct{ Fire bool }
	type line struct{ Text string }
	g := tactus.NewGame("odd game")
	ships := tactus.NewKind[ship](g, "ship")
	tactus.NewKind[point](g, "ship-pos")
	tactus.NewKind[point](g, "ship_pos")
	tactus.NewKind[point](g, "ship pos")
	tactus.NewKind[point](g, "odd-game")
	tactus.NewShared[point](g, "map")
	tactus.NewInput(g, "ship", ships, func(*tactus.Step, *ship, stick) {})
	tactus.NewEvent[struct{}](g, "3\n2\u20281")
	tactus.NewEvent[line](g, "!")
	tactus.NewEvent[line](g, "error")
	tactus.NewRequest[line, struct{}](g, "say")

	// The npm package's own checks compile, lint and use this file.
	golden.Check(t, "../../web/test/generated/odd.ts", []byte(g.TypeScript()))
}

func TestBadSchemaIsRefused(t *testing.T) {
	_, err := generate.Generate(`{"kinds":[{"name":"ship","type":{"kind":"int"}}]}`)
	if err == nil || !strings.Contains(err.Error(), "ship is not a struct") {
		t.Errorf("got %v", err)
	}
}
