package output_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/generate/declared"
	"github.com/tactus-netcode/tactus/internal/generate/output"
	"github.com/tactus-netcode/tactus/internal/generate/output/testdata/football"
	"github.com/tactus-netcode/tactus/internal/generate/output/testdata/odd"
	"github.com/tactus-netcode/tactus/internal/generate/output/testdata/timers"
	"github.com/tactus-netcode/tactus/internal/generate/source"
	"github.com/tactus-netcode/tactus/internal/generate/translate"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/tests/noderun"
	"github.com/tactus-netcode/tactus/internal/tests/randomsteps"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(text)
}

func generate(t *testing.T, dir, out string) *output.Files {
	t.Helper()
	files, err := output.Generate(t.Context(), output.Options{Dir: dir, Out: out})
	must(t, err)
	return files
}

// replay checks that a game's module does what its Go does, and returns it with the folder of the recording.
func replay(t *testing.T, folder string, game *tactus.Game, wantCounts string) (module, dir string) {
	t.Helper()
	if runtime.GOARCH != "amd64" {
		t.Skip("other processors fuse multiply and add")
	}
	module = string(generate(t, folder, "game.ts").Module)
	dir = noderun.Folder(t, map[string]string{"game.ts": module, "main.js": fmt.Sprintf(`
		import { readFileSync } from "node:fs";
		import { replay } from %q;
		import { steps } from "./game.ts";
		const counts = replay(JSON.parse(readFileSync("schema.json")), new Uint8Array(readFileSync("steps")).buffer, steps);
		console.log(JSON.stringify(counts));`, filepath.Join(noderun.Root(), "web", "test", "random-steps.ts"))})
	must(t, randomsteps.Write(game, 2000, dir))
	noderun.Check(t, dir)
	if got := noderun.Run(t, dir, "main.js"); got != wantCounts+"\n" {
		t.Errorf("replayed %s", got)
	}
	return module, dir
}

func TestOrdinaryGamePlaysAsInGo(t *testing.T) {
	t.Parallel()
	replay(t, "testdata/football", football.Game, `{"pad":2000,"ball":2000}`)
}

func TestGameWithOneOfEverythingPlaysAsInGo(t *testing.T) {
	t.Parallel()
	module, dir := replay(t, "testdata/odd", odd.Game, `{"stick":2000,"spark":2000}`)
	for _, want := range []string{
		`schemaHash = "` + state.Hash(read(t, dir, "schema.json")), "export interface OddGame", "export interface Timer",
		"export type Phase = number", "export const Idle = 0;", "export const reload = 1.5;",
	} {
		if !strings.Contains(module, want) {
			t.Errorf("the module lacks %s", want)
		}
	}
	if strings.Contains(module, "a secret") {
		t.Error("the module has a string that only the server uses")
	}
}

// checkRefusals tries each game that a comment names in a package of testdata. It returns a function that tries any.
func checkRefusals(t *testing.T, pkg string) (refuse func(game string) string) {
	t.Helper()
	program, err := source.Load(t.Context(), filepath.Join("testdata", pkg))
	must(t, err)
	refuse = func(name string) string {
		game, err := declared.Find(program, name)
		if err == nil {
			_, err = translate.New(program).Game(game)
		}
		return fmt.Sprint(err)
	}
	expectation := regexp.MustCompile(`\S // (\w+): (.*)`)
	for i, line := range strings.Split(read(t, "testdata", pkg, pkg+".go"), "\n") {
		if want := expectation.FindStringSubmatch(line); want != nil {
			got := refuse(want[1])
			if !strings.HasPrefix(got, fmt.Sprintf("testdata/%[1]s/%[1]s.go:%d: ", pkg, i+1)) || !strings.Contains(got, want[2]) {
				t.Errorf("%s: want %q at line %d, got %s", want[1], want[2], i+1, got)
			}
		}
	}
	return refuse
}

func TestStepCannotReadWhatStaysOnTheServer(t *testing.T) {
	t.Parallel()
	checkRefusals(t, "hidden")
}

func TestGamesAreRefusedAtTheirLine(t *testing.T) {
	t.Parallel()
	refuse := checkRefusals(t, "refused")
	const chain = "\n\tmain.drift, reached from testdata/refused/refused.go:25" +
		"\n\tmain.Ship.isLucky, reached from testdata/refused/refused.go:28\n\tway out: export the field"
	if got := refuse("hidden"); !strings.Contains(got, chain) {
		t.Errorf("got %s", got)
	}
	if got := refuse(""); !strings.Contains(got, `--game: the program has "hidden", "written"`) {
		t.Errorf("with no game chosen: %s", got)
	}
}

func TestStepCannotReachWhatWouldPanicOnTheServer(t *testing.T) {
	t.Parallel()
	refuse := checkRefusals(t, "reach")
	// The world step calls the same helper, and may.
	chain := regexp.MustCompile(`\n\tthe motion of "smoke", reached from .*\n\tmain.crowded, reached from .*\n\tway out: give the kind "smoke" to`)
	if got := refuse("outsider"); !chain.MatchString(got) {
		t.Errorf("got %s", got)
	}
}

func TestRefusalNamesAPathThatOpensFromTheWorkingDirectory(t *testing.T) {
	dir := outside(t, "package main")
	must(t, os.Mkdir(filepath.Join(dir, "game"), 0o777))
	must(t, os.WriteFile(filepath.Join(dir, "game", "game.go"), []byte(strings.Replace(tiny, "panic(", "go panic(", 1)), 0o644))
	t.Chdir(dir)
	_, err := output.Generate(t.Context(), output.Options{Dir: "game", Out: "game.ts"})
	if !strings.HasPrefix(fmt.Sprint(err), "game/game.go:15: ") {
		t.Errorf("got %v", err)
	}
}

func TestWorldStepCountsInTheHashOfTheSteps(t *testing.T) {
	t.Parallel()
	hash := regexp.MustCompile(`stepsHash = "\w+"`)
	text := strings.Replace(tiny, `var _ = tactus.NewMovingKind(game, "dot", glide)`, `var dots = tactus.NewKind[Dot](game, "dot")
		var _ = tactus.NewWorldStep(game, func(step *tactus.Step) { for _, dot := range dots.All(step) { dot.X += 7 } }, dots)`, 1)
	first := generateOutside(t, text)
	if bytes.Equal(hash.Find(first.Module), hash.Find(generateOutside(t, strings.Replace(text, "+= 7", "+= 8", 1)).Module)) {
		t.Error("another world step leaves the steps' hash")
	}
}

// TestTimesKeepEveryNanosecondFromTickToTick passes the entity through the client's record after each tick, as prediction does.
func TestTimesKeepEveryNanosecondFromTickToTick(t *testing.T) {
	t.Parallel()
	const ticks = 100_000
	dir := noderun.Folder(t, map[string]string{"game.ts": string(generate(t, "testdata/timers", "game.ts").Module), "main.js": fmt.Sprintf(`
		import { readFileSync } from "node:fs";
		import { Game } from "%[1]s/game/game.ts";
		import { capture, load } from "%[1]s/state/record.ts";
		import { steps } from "./game.ts";
		const { exact } = new Game(readFileSync("schema.json", "utf8")).kind("gun");
		const record = exact.newRecord();
		let gun = { wait: 0, at: 98 * 24 * 3600e3, shots: 0 };
		for (let i = 0; i < %[2]d; i++) {
			steps.motions.gun({ dt: 1 / 60 }, gun);
			capture(exact, record, gun, exact.zero);
			gun = load(exact, record);
		}
		console.log(gun.wait.toFixed(6), gun.at.toFixed(6), gun.shots);`, filepath.ToSlash(filepath.Join(noderun.Root(), "web", "src")), ticks)})
	must(t, randomsteps.Write(timers.Game, 0, dir))
	gun := timers.Gun{At: clock.NetworkTime(98 * 24 * time.Hour)}
	for range ticks {
		gun.Advance(1.0 / 60)
	}
	want := fmt.Sprintf("%.6f %d.%06d %d\n", float64(gun.Wait)/1e6, gun.At/1e6, gun.At%1e6, gun.Shots)
	if got := noderun.Run(t, dir, "main.js"); got != want {
		t.Errorf("the page has %s and Go has %s", got, want)
	}
}

const tiny = `package main

import "github.com/tactus-netcode/tactus"

type Dot struct{ X float64 }

const speed = 200

var game = tactus.NewGame("tiny")
var _ = tactus.NewMovingKind(game, "dot", glide)

func glide(step *tactus.Step, dot *Dot) bool {
	dot.X += speed * step.DT()
	if dot.X > 1000 {
		panic("lost")
	}
	return true
}

func main() {}
`

// outside writes a game as a module of its own, and returns its folder.
func outside(t *testing.T, text string) string {
	t.Helper()
	// Tactus's own requirements cover the game's, so nothing has to be downloaded.
	requirements := regexp.MustCompile(`(?m)^(module|tool) .*$`).ReplaceAllString(read(t, noderun.Root(), "go.mod"), "")
	return noderun.Folder(t, map[string]string{
		"main.go": text,
		"go.sum":  read(t, noderun.Root(), "go.sum"),
		"go.mod":  fmt.Sprintf("module tiny\nrequire %[1]s v0.0.0\nreplace %[1]s => %q\n%s", source.Tactus, noderun.Root(), requirements),
	})
}

func generateOutside(t *testing.T, text string) *output.Files {
	t.Helper()
	dir := outside(t, text)
	return generate(t, dir, filepath.Join(dir, "web", "game.ts"))
}

func TestOutputDependsOnTheSourceAloneAndItsHashOnTheMeaning(t *testing.T) {
	t.Parallel()
	hash := regexp.MustCompile(`stepsHash = "\w+"`)
	first := generateOutside(t, tiny)
	if again := generateOutside(t, tiny); !bytes.Equal(first.Module, again.Module) || !bytes.Equal(first.Map, again.Map) {
		t.Error("the same game in another folder gives other files")
	}
	commented := strings.Replace(tiny, "func glide", "const unused = 1\n\n// glide has a comment.\nfunc glide", 1)
	if !bytes.Equal(hash.Find(first.Module), hash.Find(generateOutside(t, commented).Module)) {
		t.Error("a comment changes the steps' hash")
	}
	if bytes.Equal(hash.Find(first.Module), hash.Find(generateOutside(t, strings.Replace(tiny, "200", "201", 1)).Module)) {
		t.Error("another speed leaves the steps' hash")
	}
}

func TestServerIsBuiltWithTheHashOfTheModulesSteps(t *testing.T) {
	t.Parallel()
	// The game is declared in an init function that runs after the generated one, and main prints what it would send.
	const late = `package main

import "github.com/tactus-netcode/tactus"

func init() {
	game = tactus.NewGame("tiny")
	tactus.NewMovingKind(game, "dot", glide)
}
`
	const printing = `func main() {
	w, _ := netsim.New(tactus.Rules{Game: game, Open: func(*tactus.Zone) tactus.Match { return match{} }}, netsim.Options{
		OnPacket: func(p netsim.Packet) { fmt.Printf("%q", p.Bytes) },
	})
	w.Join("", netsim.Link{})
	w.Run(1e8)
}

type match struct{}

func (match) Join(*tactus.Zone, *tactus.Player) error { return nil }
func (match) Tick(*tactus.Zone)                       {}`
	dir := outside(t, strings.NewReplacer(
		"type Dot", fmt.Sprintf("import %q\nimport %q\ntype Dot", "fmt", source.Tactus+"/netsim"),
		`var game = tactus.NewGame("tiny")`, "var game *tactus.Game",
		`var _ = tactus.NewMovingKind(game, "dot", glide)`, "",
		"func main() {}", printing,
	).Replace(tiny))
	must(t, os.WriteFile(filepath.Join(dir, "world.go"), []byte(late), 0o644))
	out := filepath.Join(dir, "web", "game.ts")
	files := generate(t, dir, out)
	must(t, files.Write())
	must(t, generate(t, dir, out).Check())
	hash := string(regexp.MustCompile(`stepsHash = "(\w+)"`).FindSubmatch(files.Module)[1])
	if sent := noderun.Output(t, dir, "go", "run", "."); !strings.Contains(sent, hash) {
		t.Errorf("the welcome lacks the hash %s: %s", hash, sent)
	}

	goPath := filepath.Join(dir, "steps.tiny.gen.go")
	must(t, os.WriteFile(goPath, []byte("package main\n"), 0o644))
	if err := files.Check(); !strings.Contains(fmt.Sprint(err), "steps.tiny.gen.go is out of date") {
		t.Errorf("checking another Go file: %v", err)
	}
	if err := files.Write(); err == nil || read(t, goPath) != "package main\n" {
		t.Errorf("a person's Go file was replaced, with the error %v", err)
	}
}

func TestStackTraceLeadsToTheGo(t *testing.T) {
	t.Parallel()
	dir := outside(t, tiny)
	must(t, generate(t, dir, filepath.Join(dir, "web", "game.ts")).Write())
	must(t, os.WriteFile(filepath.Join(dir, "main.js"), []byte(`import { steps } from "./web/game.ts";
		try { steps.motions.dot({ dt: 1 }, { x: 999 }); } catch (error) { console.log(error.stack); }`), 0o644))
	if stack := noderun.Run(t, dir, "main.js"); !strings.Contains(stack, "main.go:15:3") {
		t.Errorf("the stack is %s", stack)
	}
}

func TestIntegerThatCannotTravelIsNotRounded(t *testing.T) {
	t.Parallel()
	dir := outside(t, strings.NewReplacer("X float64", "X float64; Seed uint64", "return true", "dot.Seed = dot.Seed<<50 + 1; return true").Replace(tiny))
	must(t, generate(t, dir, filepath.Join(dir, "game.ts")).Write())
	must(t, os.WriteFile(filepath.Join(dir, "main.js"), []byte(`import { steps } from "./game.ts";
		for (const seed of [7, 8]) {
			const dot = { x: 0, seed };
			try { steps.motions.dot({ dt: 1 }, dot); console.log(dot.seed); } catch (error) { console.log(error.message); }
		}`), 0o644))
	if got := noderun.Run(t, dir, "main.js"); got != "7881299347898369\n9007199254740993 cannot travel: it has passed 2^53\n" {
		t.Errorf("got %s", got)
	}
}

func TestLoopVariableThatOldGoSharesIsRefused(t *testing.T) {
	t.Parallel()
	const loop = "for i := 0; i < 2; i++ { func() { dot.X += float64(i) }() }; return true"
	dir := outside(t, "//go:build go1.21\n\n"+strings.Replace(tiny, "return true", loop, 1))
	_, err := output.Generate(t.Context(), output.Options{Dir: dir, Out: "game.ts"})
	if !strings.Contains(fmt.Sprint(err), "main.go:19: before Go 1.22 all iterations share the variable i") {
		t.Errorf("got %v", err)
	}
}

func TestFilesAreChosenByTheServersBuildTags(t *testing.T) {
	t.Parallel()
	dir := outside(t, strings.Replace(tiny, "const speed = 200", "", 1))
	for name, file := range map[string]string{
		"slow.go": "//go:build !fast && !wasm\n\npackage main\n\nconst speed = 1",
		"fast.go": "//go:build fast && !wasm\n\npackage main\n\nconst speed = 2",
		"page.go": "//go:build wasm\n\npackage main\n\nconst speed = 3",
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(file), 0o644))
	}
	for want, tags := range map[string][]string{"speed = 1;": nil, "speed = 2;": {"fast"}} {
		files, err := output.Generate(t.Context(), output.Options{Dir: dir, Out: "game.ts", Tags: tags})
		must(t, err)
		if !bytes.Contains(files.Module, []byte(want)) {
			t.Errorf("with the tags %v the module lacks %s", tags, want)
		}
	}
}

func TestWriteByAPackageThatImportsTheGameIsFound(t *testing.T) {
	t.Parallel()
	dir := outside(t, `package main
		import "tiny/flags"
		func main() { flags.Define() }`)
	add := func(name, text string) {
		must(t, os.MkdirAll(filepath.Join(dir, name), 0o777))
		must(t, os.WriteFile(filepath.Join(dir, name, name+".go"), []byte(text), 0o644))
	}
	add("game", strings.NewReplacer("package main", "package game", "const speed", "var Speed float64", "speed *", "Speed *").Replace(tiny))
	add("unfinished", `package unfinished; import "tiny/game"; var _ string = game.Speed`)
	add("flags", `package flags; import "tiny/game"; func Define() { println(game.Speed) }`)
	generate(t, filepath.Join(dir, "game"), "game.ts")

	add("flags", `package flags; import ("flag"; "tiny/game"); func Define() { flag.Float64Var(&game.Speed, "speed", 1, "") }`)
	_, err := output.Generate(t.Context(), output.Options{Dir: filepath.Join(dir, "game"), Out: "game.ts"})
	if !strings.Contains(fmt.Sprint(err), "Speed may be written at "+filepath.ToSlash(dir)+"/flags/flags.go:1") {
		t.Errorf("got %v", err)
	}
}

func TestCompileErrorsAndMissingGamesAreNamed(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		strings.Replace(tiny, "speed *", "sped *", 1): "main.go:13:11: undefined: sped",
		"package main\nimport _ \"tiny/nowhere\"":     "tiny/nowhere",
		"package main": "no game here",
	} {
		_, err := output.Generate(t.Context(), output.Options{Dir: outside(t, text), Out: "game.ts"})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestPageThatIsNotBuiltYetIsNoObstacle(t *testing.T) {
	t.Parallel()
	text := strings.Replace(tiny, "type Dot", "import \"embed\"\n\n//go:embed web/dist\nvar page embed.FS\n\ntype Dot", 1)
	if files := generateOutside(t, text); !bytes.Contains(files.Module, []byte("function glide")) {
		t.Errorf("got %s", files.Module)
	}
}

func TestServerLinksNoneOfTheTranslator(t *testing.T) {
	t.Parallel()
	linked := noderun.Output(t, noderun.Root(), "go", "list", "-deps", ".", "./server", "./client", "./netsim", "./cluster")
	if found := regexp.MustCompile(`internal/generate/\w+|golang.org/x/tools|go/types`).FindString(linked); found != "" {
		t.Errorf("a game links %s", found)
	}
}
