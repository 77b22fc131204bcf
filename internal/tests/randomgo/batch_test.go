package randomgo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/format"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus/internal/generate/source"
	"github.com/tactus-netcode/tactus/internal/generate/translate"
	"github.com/tactus-netcode/tactus/internal/tests/noderun"
)

// runsPerProgram is how many sets of arguments each program gets.
const runsPerProgram = 3

// A sample is a program and what became of it.
type sample struct {
	Program
	typeScript string
	// refusal is why it was not translated, and complaints what tsc says of the translation.
	refusal    error
	complaints []string
	// inGo and inNode have a trace for each run.
	runs         []run
	inGo, inNode []trace
}

// A run is a call of a program.
type run struct {
	Entry string
	A     uint32
	B     float64
	C     int64 `json:",string"`
}

// A batch is a module that holds many programs, so that each tool is started once for all of them.
type batch struct {
	t       *testing.T
	dir     string
	samples []*sample
}

// try runs programs in Go, translates them, and runs the translations in Node.
func try(t *testing.T, programs []Program) []*sample {
	b := &batch{t: t, dir: noderun.Folder(t, nil)}
	for _, p := range programs {
		b.samples = append(b.samples, &sample{Program: p, runs: runsOf(p)})
	}
	b.writeModule()
	b.runInGo()
	translated := b.translate()
	if len(translated) > 0 {
		b.typeCheck(translated)
		b.runInNode(translated)
	}
	return b.samples
}

func runsOf(p Program) []run {
	random := rand.New(rand.NewPCG(p.Seed, 0))
	runs := make([]run, runsPerProgram)
	for i := range runs {
		runs[i] = run{p.Entry, random.Uint32() >> random.IntN(32), 10 * random.NormFloat64(), int64(random.Uint64()) >> random.IntN(64)}
	}
	return runs
}

func (b *batch) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *batch) write(name, text string) {
	path := filepath.Join(b.dir, name)
	b.check(os.MkdirAll(filepath.Dir(path), 0o755))
	b.check(os.WriteFile(path, []byte(text), 0o644))
}

func (b *batch) writeModule() {
	b.check(os.CopyFS(b.dir, os.DirFS("testdata")))
	b.write("go.mod", "module "+Module+"\n\ngo 1.26\n")
	entries := ""
	for _, s := range b.samples {
		formatted, err := format.Source([]byte(s.Source))
		if err != nil {
			b.t.Fatalf("seed %d is not Go: %v\n%s", s.Seed, err, s.Source)
		}
		s.Source = string(formatted)
		b.write("programs/"+s.Entry+".go", s.Source)
		entries += fmt.Sprintf("%q: programs.%[1]s,\n", s.Entry)
	}
	const main = "package main\n\nimport %q\nimport %q\n\nfunc main() { record.Main(map[string]record.Entry{\n%s}) }\n"
	b.write("main.go", fmt.Sprintf(main, Module+"/programs", Module+"/record", entries))
}

func (b *batch) command(name string, args ...string) *exec.Cmd {
	command := exec.CommandContext(b.t.Context(), name, args...)
	command.Dir = b.dir
	return command
}

// record has a command make the runs of some samples, and returns the traces of each sample.
func (b *batch) record(command *exec.Cmd, samples []*sample) [][]trace {
	var runs []run
	for _, s := range samples {
		runs = append(runs, s.runs...)
	}
	input, err := json.Marshal(runs)
	b.check(err)
	var stderr bytes.Buffer
	command.Stdin = bytes.NewReader(input)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		b.t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	var traces []trace
	b.check(json.Unmarshal(output, &traces))
	return slices.Collect(slices.Chunk(traces, runsPerProgram))
}

func (b *batch) runInGo() {
	for i, traces := range b.record(b.command("go", "run", "."), b.samples) {
		b.samples[i].inGo = traces
	}
}

func (b *batch) runInNode(samples []*sample) {
	for i, traces := range b.record(b.command("node", "record.mjs", noderun.Root()), samples) {
		samples[i].inNode = traces
	}
}

// translate gives each program a TypeScript module of its own, and returns the samples that were not refused.
func (b *batch) translate() (translated []*sample) {
	program, err := source.Load(b.t.Context(), filepath.Join(b.dir, "programs"))
	b.check(err)
	translator := translate.New(program)
	for _, s := range b.samples {
		s.translate(translator)
		if s.refusal == nil {
			b.write(s.Entry+".ts", s.typeScript)
			translated = append(translated, s)
		}
	}
	return translated
}

func (s *sample) translate(translator *translate.Translator) {
	defer func() {
		if cause := recover(); cause != nil {
			s.refusal = fmt.Errorf("the translator panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	module, err := translator.Functions(s.Entry)
	s.refusal = err
	if err == nil {
		s.typeScript = module.Text
	}
}

func (b *batch) typeCheck(samples []*sample) {
	tsc := filepath.Join(noderun.Root(), "web", "node_modules", ".bin", "tsc")
	output, err := b.command(tsc, "--pretty", "false").CombinedOutput()
	explained := false
	for line := range strings.Lines(string(output)) {
		for _, s := range samples {
			if strings.HasPrefix(line, s.Entry+".ts(") {
				s.complaints = append(s.complaints, strings.TrimSpace(line))
				explained = true
			}
		}
	}
	if err != nil && !explained {
		b.t.Fatalf("tsc: %v\n%s", err, output)
	}
}
