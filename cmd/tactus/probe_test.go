package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus/internal/cli/probe"
)

func TestProbeRecordsATraceThatSimReplays(t *testing.T) {
	url, trace := startDemo(t, "--bots=1", "--link=100ms"), filepath.Join(t.TempDir(), "link.csv")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- run(ctx, []string{"probe", url, "--json", "--duration=1m", "--record", trace}, stdout, t.Output())
		stdout.Close()
	}()
	var last probe.Report
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if err := json.Unmarshal(lines.Bytes(), &last); err != nil {
			t.Errorf("%s: %v", lines.Bytes(), err)
		}
		if last.Pings >= 10 {
			interrupt()
		}
	}
	if <-status != 0 || !last.Final || last.LeastRTT < 100 || last.BytesIn == 0 {
		t.Fatalf("the probe ended with %+v", last)
	}
	var replayed struct {
		RTT float64 `json:"rtt_median_ms"`
	}
	_, out, said := runTool(t, "sim", "--trace", trace, "--duration=10s", "--json")
	if err := json.Unmarshal([]byte(out), &replayed); err != nil || replayed.RTT < 95 {
		t.Errorf("the replay gave %s%s", out, said)
	}
}

func TestProbePrintsPlainLinesToAPipe(t *testing.T) {
	status, out, said := runTool(t, "probe", startDemo(t, "--bots=0"), "--duration=1s")
	if status != 0 || !strings.Contains(out, "median round trip") || strings.Contains(out, "\x1b") {
		t.Errorf("status %d, %q and %q", status, said, out)
	}
}

func TestProbeRefusesInOneLine(t *testing.T) {
	url := startDemo(t, "--bots=0")
	for cause, args := range map[string][]string{
		"pigeon":         {url + "?link=pigeon"},
		"with its unit":  {url, "--duration=30"},
		"under a second": {url, "--duration=0s"},
		"--record":       {url, "--record", filepath.Join(t.TempDir(), "missing", "link.csv")},
	} {
		status, out, said := runTool(t, append([]string{"probe"}, args...)...)
		if status == 0 || out != "" || strings.Count(said, "\n") != 1 || !strings.Contains(said, cause) {
			t.Errorf("%v: status %d and %q, want one line about %q", args, status, said, cause)
		}
	}
}
