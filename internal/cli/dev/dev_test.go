//go:build unix

package dev

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tactus-netcode/tactus/internal/generate/output"
	"github.com/tactus-netcode/tactus/internal/tests/await"
)

// fakeServer links faster than one with "github.com/tactus-netcode/tactus/server". It answers with the speed that it
// was compiled with, and its embedded level.
const fakeServer = `package main

// It stands in for "github.com/tactus-netcode/tactus/server".
import (_ "embed"; "flag"; "fmt"; "net/http"; "os")

//go:generate tactus generate --out page/game.ts

//go:embed level.txt
var level string

func main() {
	addr := flag.String("addr", "", "")
	flag.Parse()
	fmt.Println("pid", os.Getpid())
	if speed == 0 {
		panic("no speed")
	}
	http.HandleFunc("/crash", func(http.ResponseWriter, *http.Request) { os.Exit(3) })
	http.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, speed, " ", level) })
	panic(http.ListenAndServe(*addr, nil))
}
`

const fakeWindow = `package main

import ("os"; "time")

func main() {
	println("pid", os.Getpid(), os.Args[1])
	time.Sleep(5 * time.Minute)
}
`

// A session is `tactus dev` at work on a fake game.
type session struct {
	*testing.T
	root, url string
	terminal  terminal
	seen      int // how much of the terminal has been waited for
	stop      func()
	// translated holds a function that is called between translating and compiling.
	translated chan func()
}

func startSession(t *testing.T, speed string, files map[string]string) *session {
	s := &session{T: t, root: tempDir(t), translated: make(chan func(), 1)}
	t.Setenv("GOWORK", "off")
	write(t, s.root, "go.mod", "module fake\ngo 1.26\n")
	write(t, s.root, "main.go", fakeServer)
	write(t, s.root, "level.txt", "pond")
	for name, text := range files {
		write(t, s.root, name, text)
	}
	s.saveSpeed(speed)

	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		ended <- Run(ctx, Options{Dir: s.root, Addr: "127.0.0.1:0", Windows: 2, Generate: s.generate, Output: &s.terminal})
		close(ended)
	}()
	s.stop = func() {
		cancel()
		must(t, <-ended)
	}
	t.Cleanup(func() {
		s.stop()
		t.Logf("the terminal:\n%s", &s.terminal)
	})
	play := regexp.MustCompile(` at (http\S+)`)
	await.Until(t, "a URL", func() bool { return play.MatchString(s.terminal.String()) })
	s.url = play.FindStringSubmatch(s.terminal.String())[1]
	return s
}

func (s *session) saveSpeed(speed string) {
	write(s.T, s.root, "speed.go", "package main\nconst speed = "+speed)
}

// generate takes a speed that is no number for 9, and so leaves it to the compiler to complain.
func (s *session) generate(ctx context.Context, o output.Options) (*output.Files, error) {
	_, text, _ := strings.Cut(read(o.Dir, "speed.go"), "= ")
	speed, err := strconv.Atoi(text)
	if err != nil {
		speed = 9
	}
	if speed < 0 {
		return nil, errors.New("speed.go:2: cannot be translated")
	}
	select {
	case f := <-s.translated:
		f()
		<-ctx.Done()
	default:
	}
	return &output.Files{Path: o.Out, Module: fmt.Append(nil, generatedMark, speed)}, nil
}

// shows waits for the texts to be printed in turn, after those that were waited for before.
func (s *session) shows(texts ...string) {
	s.Helper()
	for _, text := range texts {
		await.Until(s, text, func() bool { return strings.Contains(s.terminal.String()[s.seen:], text) })
		s.seen += strings.Index(s.terminal.String()[s.seen:], text) + len(text)
	}
}

// plays checks that the server and the page both have a speed.
func (s *session) plays(speed int) {
	s.Helper()
	server := get(s.url)
	page := read(s.root, "page/game.ts")
	if !strings.HasPrefix(server, fmt.Sprint(speed, " ")) || page != fmt.Sprint(generatedMark, speed) {
		s.Fatalf("the server says %q and the page %q, want a speed of %d", server, page, speed)
	}
}

// leavesNothing stops the session, and checks that each program that it started has gone.
func (s *session) leavesNothing() {
	s.Helper()
	s.stop()
	started := regexp.MustCompile(`pid (\d+)`).FindAllStringSubmatch(s.terminal.String(), -1)
	if len(started) == 0 {
		s.Error("nothing was started")
	}
	for _, match := range started {
		pid, _ := strconv.Atoi(match[1])
		if !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			s.Errorf("process %d is left", pid)
		}
	}
}

func TestPageAndServerStayInStepThroughMistakes(t *testing.T) {
	s := startSession(t, "1", nil)
	s.shows("Running")
	s.plays(1)

	s.saveSpeed("fast")
	s.shows("speed.go:2:15: undefined: fast", "The last good server plays on")
	s.plays(1)

	s.saveSpeed("-1")
	s.shows("cannot be translated", "The last good server plays on")
	s.plays(1)

	s.saveSpeed("0")
	s.shows("panic: no speed", "did not start", "The last good server plays on")
	s.plays(1)

	// A second save lands between the translation of the first and its compilation.
	s.translated <- func() { s.saveSpeed("3") }
	s.saveSpeed("2")
	s.shows("Running")
	s.plays(3)

	write(t, s.root, "level.txt", "lake")
	s.shows("Running")
	if got := get(s.url); got != "3 lake" {
		t.Errorf("after an embedded file changed: %q", got)
	}

	s.saveSpeed("3")
	s.shows("up to date")

	get(s.url + "/crash")
	s.shows("The server has stopped (exit status 3)")
	await.Until(t, "the proxy to say why", func() bool { return strings.Contains(get(s.url), "is not running") })
	// Pages that have given up come back because their module is written again.
	must(t, os.Remove(filepath.Join(s.root, "page/game.ts")))
	s.saveSpeed("3")
	s.shows("Running")
	s.plays(3)

	if builds := strings.Count(s.terminal.String(), "Building"); builds != 8 {
		t.Errorf("%d builds for the start and seven saves", builds)
	}
	s.leavesNothing()
}

func TestWindowsOpenOnceTheGameCompiles(t *testing.T) {
	s := startSession(t, "fast", map[string]string{"window/main.go": fakeWindow})
	s.shows("undefined: fast", "No server is running")

	s.saveSpeed("1")
	s.shows("-server="+s.url, "-server="+s.url)
	s.plays(1)

	write(t, s.root, "window/main.go", strings.Replace(fakeWindow, "time.Sleep(5 * time.Minute)", "os.Exit(int(time.March))", 1))
	s.shows("A window has closed (exit status 3)", "A window has closed (exit status 3)")
	s.leavesNothing()
	if closed := strings.Count(s.terminal.String(), "A window has closed"); closed != 2 {
		t.Errorf("%d windows were reported, and two closed by themselves", closed)
	}
}
