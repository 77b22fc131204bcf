package randomgo

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tactus-netcode/tactus/internal/generate/source"
)

var (
	count     = flag.Int("programs", 50, "how many programs each test tries")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first program")
	keep      = flag.String("keep", "", "a folder for the Go and TypeScript of each program that fails")
)

// batchSize bounds the memory that the compilers need.
const batchSize = 250

// TestMain turns off the optimiser for the random programs, which halves the time. It is set for the whole process so
// that the translator's go list finds what go run has compiled.
func TestMain(m *testing.M) {
	os.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" '-gcflags="+Module+"/...=-N -l -dwarf=false'")
	// The compiler spends a quarter of its time collecting garbage, in a heap that is small.
	os.Setenv("GOGC", "400")
	os.Exit(m.Run())
}

func TestDefinedProgramsGiveTheSameInNode(t *testing.T) { compare(t, Defined) }

func TestUnguardedProgramsAreNeverSilentlyWrong(t *testing.T) { compare(t, Unguarded) }

func TestASeedAlwaysGivesTheSameProgram(t *testing.T) {
	first := New(7, Defined)
	if again := New(7, Defined); again != first {
		t.Errorf("first:\n%s\nthen:\n%s", first.Source, again.Source)
	}
}

func compare(t *testing.T, mode Mode) {
	if runtime.GOARCH != "amd64" || os.Getenv("GOAMD64") >= "v3" {
		t.Skip("Go fuses multiply and add here, and JavaScript does not")
	}
	t.Parallel()
	j := &judge{mode: mode}
	t.Cleanup(func() {
		t.Logf("%d programs of %d lines made %d reports; %d runs panicked in Go", j.programs, j.lines, j.reports, j.panicked)
		t.Logf("%d programs were refused and %d runs threw, as documented; %d programs failed", j.refused, j.threw, j.failed)
	})
	end := *firstSeed + uint64(*count)
	for start := *firstSeed; start < end; start += batchSize {
		t.Run(fmt.Sprint("from seed ", start), func(t *testing.T) {
			t.Parallel()
			var programs []Program
			for seed := start; seed < min(start+batchSize, end); seed++ {
				programs = append(programs, New(seed, mode))
			}
			for _, s := range try(t, programs) {
				j.judge(t, s)
			}
		})
	}
}

// A judge fails the samples whose translations are wrong, and counts what it has seen.
type judge struct {
	mode Mode

	mutex                              sync.Mutex
	programs, lines, reports, panicked int
	refused, threw, failed             int
}

func (j *judge) judge(t *testing.T, s *sample) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.programs++
	j.lines += strings.Count(s.Source, "\n")
	faults := j.faults(s)
	if len(faults) == 0 {
		return
	}
	j.failed++
	t.Errorf("-seed %d -programs 1: %s", s.Seed, strings.Join(faults, "\n"))
	if *keep != "" {
		path := filepath.Join(*keep, s.Entry)
		err := errors.Join(os.WriteFile(path+".go", []byte(s.Source), 0o644), os.WriteFile(path+".ts", []byte(s.typeScript), 0o644))
		if err != nil {
			t.Error(err)
		}
	} else if j.failed == 1 {
		t.Logf("its Go:\n%s\nits TypeScript:\n%s", s.Source, s.typeScript)
	}
}

func (j *judge) faults(s *sample) []string {
	refusal, ok := errors.AsType[*source.Refusal](s.refusal)
	if ok && j.mode == Unguarded && strings.Contains(refusal.What, "Go leaves open") {
		j.refused++
		return nil
	}
	if s.refusal != nil {
		return []string{"not translated: " + s.refusal.Error()}
	}
	for i, r := range s.runs {
		j.reports += len(s.inNode[i].Reports)
		if s.inGo[i].Panic != "" {
			j.panicked++
		}
		if j.mode == Unguarded && stopsEarly(s.inGo[i], s.inNode[i]) {
			j.threw++
			continue
		}
		found := difference(s.inGo[i], s.inNode[i])
		if found != "" {
			return slices.Concat([]string{fmt.Sprintf("with %v, %v and %v, %s", r.A, r.B, r.C, found)}, s.complaints)
		}
	}
	return s.complaints
}
