package translate_test

import (
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus/internal/generate/source"
	"github.com/tactus-netcode/tactus/internal/generate/translate"
	"github.com/tactus-netcode/tactus/internal/tests/noderun"
)

func TestServerThatFusesMultiplyAndAddStaysClose(t *testing.T) {
	t.Parallel()
	command := exec.CommandContext(t.Context(), "go", "run", "./testdata/fused")
	command.Env = append(os.Environ(), "GOAMD64=v3")
	out, err := command.CombinedOutput()
	if strings.Contains(string(out), "v3 microarchitecture support") {
		t.Skip("this processor cannot fuse")
	}
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	program, err := source.Load(t.Context(), "testdata/fused")
	if err != nil {
		t.Fatal(err)
	}
	module, err := translate.New(program).Functions("Flight")
	if err != nil {
		t.Fatal(err)
	}
	dir := noderun.Folder(t, map[string]string{"main.ts": module.Text + `console.log(functions.Flight().join(" "));`})
	inNode := strings.Fields(noderun.Run(t, dir, "main.ts"))
	worst := 0.0
	for i, word := range strings.Fields(string(out)) {
		bits, _ := strconv.ParseUint(word, 10, 64)
		position, _ := strconv.ParseFloat(inNode[i], 64)
		worst = max(worst, math.Abs(position-math.Float64frombits(bits)))
	}
	// No difference at all would mean that nothing was fused.
	if !(worst > 0 && worst < 1e-10) {
		t.Errorf("the positions differ by up to %g", worst)
	}
}
