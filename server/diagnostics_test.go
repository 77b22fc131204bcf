package server_test

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/server"
)

func TestTheDashboardAndTheDocsNameRealMetrics(t *testing.T) {
	t.Parallel()
	_, metrics := get(start(t, rules, server.Options{}).Metrics(), "/metrics")
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	file, _ := os.ReadFile("../deploy/grafana.json")
	if err := json.Unmarshal(file, &dashboard); err != nil || len(dashboard.Panels) == 0 {
		t.Fatalf("the dashboard has no panels: %v", err)
	}
	page, err := os.ReadFile("../docs/debugging.md")
	if err != nil {
		t.Fatal(err)
	}
	names := regexp.MustCompile(`\btactus_\w+`).FindAllString(string(page), -1)
	for _, panel := range dashboard.Panels {
		for _, query := range panel.Targets {
			selectors := regexp.MustCompile(`(\w+)\{`).FindAllStringSubmatch(query.Expr, -1)
			if selectors == nil {
				t.Errorf("%s selects no metric", query.Expr)
			}
			for _, selector := range selectors {
				names = append(names, selector[1])
			}
		}
	}
	for _, name := range names {
		if !strings.Contains(metrics, "\n"+name+" ") && !strings.Contains(metrics, "\n"+name+"{") {
			t.Errorf("there is no metric %s", name)
		}
	}
}

func TestAClientsLogSaysHowEachSampleCame(t *testing.T) {
	t.Parallel()
	lossy := func(*http.Request) (netsim.Link, error) {
		return netsim.Link{RTT: 10 * time.Millisecond, DownLoss: 0.2}, nil
	}
	var log syncBuffer
	c := start(t, rules, server.Options{Degrade: lossy}).over("webtransport").join(client.Options{
		Zone: "forest", Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	for _, want := range []struct {
		via, id string
		dx      int8
	}{{"bootstrap", "0", 0}, {"datagram", `[1-9]\d*`, 1}, {"repair", `[1-9]\d*`, 1}, {"heartbeat", "0", 0}} {
		record := regexp.MustCompile(`msg=sample zone=forest epoch=[1-9]\d* tick=\d+ network_time_ms=\d+ session=1 transport=webtransport snapshot_id=` +
			want.id + ` input_sequence=\d+ acknowledged_sequence=\d+ full_sync=false via=` + want.via)
		playUntil(t, c, "a sample by "+want.via, func(r *tactus.Replica) bool {
			return stick.Set(r, Stick{DX: want.dx}) == nil && record.MatchString(log.String())
		})
	}
}
