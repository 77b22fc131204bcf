package server_test

import (
	"context"
	"log/slog"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/server"
)

var quiet = slog.New(slog.DiscardHandler)

func TestEveryReadingHasAMetricWithHelp(t *testing.T) {
	t.Parallel()
	r := start(t, rules, server.Options{}).over("websocket")
	_, idle := get(r.Metrics(), "/metrics")
	for _, want := range []string{`tactus_sessions{transport="webtransport"} 0`, `tactus_sessions{transport="websocket"} 0`, "tactus_ticks_total 0"} {
		if !strings.Contains(idle, "\n"+want+"\n") {
			t.Errorf("no %s", want)
		}
	}
	helps := map[string]string{}
	for _, line := range regexp.MustCompile(`(?m)^# HELP tactus_(\w+) (.*)$`).FindAllStringSubmatch(idle, -1) {
		helps[strings.ReplaceAll(line[1], "_", "")] = line[2]
	}
	for _, f := range reflect.VisibleFields(reflect.TypeFor[server.Stats]()) {
		name := strings.ToLower(f.Name)
		switch {
		case f.Anonymous:
			continue
		case f.Type.Kind() == reflect.Uint64:
			name += "total"
		case f.Tag.Get("transport") != "":
			name = "sessions"
		}
		if help, served := helps[name]; !served {
			t.Errorf("no metric for %s", f.Name)
		} else if len(strings.Fields(help)) < 3 || !strings.HasSuffix(help, ".") {
			t.Errorf("%s has the help %q: give it a help tag with a sentence", f.Name, help)
		}
	}

	r.plays(r.join(client.Options{Zone: "forest"}))
	_, busy := get(r.Metrics(), "/metrics")
	for _, name := range []string{`sessions{transport="websocket"}`, "ticks_total", "tick_duration_seconds_count", "tick_lateness_seconds_count"} {
		if !regexp.MustCompile(`\ntactus_` + regexp.QuoteMeta(name) + ` [1-9]`).MatchString(busy) {
			t.Errorf("tactus_%s has not risen", name)
		}
	}
	if before, after := strings.Count(idle, "\ntactus_"), strings.Count(busy, "\ntactus_"); before != after {
		t.Errorf("a player took the series from %d to %d", before, after)
	}
}

// A metric takes its name from its field, so renaming the field would empty users' dashboards.
func TestReleasedMetricsKeepTheirNamesAndTypes(t *testing.T) {
	t.Parallel()
	released, err := os.ReadFile("testdata/metrics.txt")
	if err != nil {
		t.Fatal(err)
	}
	_, page := get(start(t, rules, server.Options{}).Metrics(), "/metrics")
	for line := range strings.Lines(string(released)) {
		if !strings.Contains(page, "# TYPE "+line) {
			t.Errorf("there is no %s", line)
		}
	}
}

func TestTheLogNamesEachDomainAndQuotesPlayers(t *testing.T) {
	t.Parallel()
	r := start(t, rules, server.Options{})
	r.join(client.Options{Zone: `a" level=ERROR`})
	if err := r.stop(); err != nil {
		t.Fatal(err)
	}
	want := `msg="player joined" zone="a\\" level=ERROR" epoch=\d+ tick=\d+ network_time_ms=\d+ session=1 transport=\w+ snapshot_id=0 ` +
		`input_sequence=0 acknowledged_sequence=0 full_sync=false via=bootstrap`
	if !regexp.MustCompile(want).MatchString(r.log.String()) {
		t.Errorf("the log:\n%s", r.log)
	}
}

type stuckHandler struct {
	slog.Handler
	until <-chan struct{}
}

func (stuckHandler) Enabled(context.Context, slog.Level) bool { return true }

func (h stuckHandler) Handle(_ context.Context, r slog.Record) error {
	if strings.HasPrefix(r.Message, "player") {
		<-h.until
	}
	return nil
}

func TestAStuckLoggerStopsNoZone(t *testing.T) {
	t.Parallel()
	r := start(t, rules, server.Options{Logger: slog.New(stuckHandler{slog.DiscardHandler, t.Context().Done()})})
	c := r.join(client.Options{})
	r.plays(c)
	if status := read(c, (*tactus.Replica).Status); status != tactus.Playing {
		t.Errorf("the client is %s", status)
	}
}

func TestBytesByKindOutlastTheirZone(t *testing.T) {
	t.Parallel()
	r := start(t, rules, server.Options{})
	shipBytes := func() float64 {
		_, page := get(r.Metrics(), "/metrics")
		found := regexp.MustCompile(`\ntactus_kind_bytes_total\{kind="ship"\} (\S+)`).FindStringSubmatch(page)
		if found == nil {
			t.Fatalf("no bytes of ships in:\n%s", page)
		}
		n, _ := strconv.ParseFloat(found[1], 64)
		return n
	}
	if n := shipBytes(); n != 0 {
		t.Errorf("an idle server has sent %v bytes of ships", n)
	}
	r.plays(r.join(client.Options{}))
	open := shipBytes()
	if err := r.stop(); err != nil {
		t.Fatal(err)
	}
	st := r.Stats()
	if ended := shipBytes(); st.Zones != 0 || open == 0 || ended < open || ended >= float64(st.BytesOut) {
		t.Errorf("%v bytes of ships while the zone was open, then %v of %d in all, with %d zones", open, ended, st.BytesOut, st.Zones)
	}
}
