// Package deploy holds the recipes of docs/deploy.md, and the tests that keep them in step with the server.
package deploy

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus/examples/arena"
	"github.com/tactus-netcode/tactus/server"
)

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// hasLines checks that each pattern matches a whole line of text.
func hasLines(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(`(?m)^` + pattern + `$`).MatchString(text) {
			t.Errorf("no line matches %s", pattern)
		}
	}
}

func TestTheImageHasRootsAndAWritableFolder(t *testing.T) {
	_, image, _ := strings.Cut(read(t, "Dockerfile"), "FROM scratch")
	hasLines(t, image,
		`COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/`,
		`COPY --from=build --chown=65534:65534 /data /data`, `USER 65534:65534`, `VOLUME /data`, `WORKDIR /data`, `ENV HOME=/data.*`)
}

func TestNoRecipeOpensTheMetricsUnasked(t *testing.T) {
	for _, name := range []string{"Dockerfile", "Caddyfile", "tactus.service"} {
		if text := read(t, name); strings.Contains(text, "-metrics") || strings.Contains(text, "9464") {
			t.Errorf("%s moves or passes on the metrics", name)
		}
	}
	hasLines(t, read(t, "../examples/hosted/main.go"), `.*flag.String\("metrics", "127.0.0.1:9464",.*`)
}

func TestTheUnitKeepsRestarting(t *testing.T) {
	hasLines(t, read(t, "tactus.service"),
		`Restart=on-failure`, `RestartSec=[1-9]`, `StartLimitIntervalSec=0`, `CacheDirectory=tactus`, `Environment=XDG_CACHE_HOME=/var/cache`)
}

func TestTheWorkflowsActionsAreCurrent(t *testing.T) {
	least := map[string]int{"actions/checkout": 7, "actions/setup-go": 7, "actions/setup-node": 7}
	uses := regexp.MustCompile(`uses: (\S+)@v?(\S+)`).FindAllStringSubmatch(read(t, "../.github/workflows/test.yml"), -1)
	if len(uses) == 0 {
		t.Fatal("the workflow uses no action")
	}
	for _, use := range uses {
		major, _ := strconv.Atoi(use[2])
		if want, known := least[use[1]]; !known || major < want {
			t.Errorf("%s, where the known versions are %v", use[0], least)
		}
	}
}

var metricName = regexp.MustCompile(`\b(tactus|process|go)_[a-z_]+`)

// charted returns the metrics that the dashboard's panels ask for.
func charted(t *testing.T) map[string]bool {
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	if err := json.Unmarshal([]byte(read(t, "grafana.json")), &dashboard); err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			for _, name := range metricName.FindAllString(target.Expr, -1) {
				names[name] = true
			}
		}
	}
	return names
}

// served returns the metrics of a new server.
func served(t *testing.T) map[string]bool {
	s, err := server.New(arena.Rules(nil), server.Options{})
	if err != nil {
		t.Fatal(err)
	}
	page := httptest.NewRecorder()
	s.Metrics().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	names := map[string]bool{}
	for _, name := range metricName.FindAllString(page.Body.String(), -1) {
		names[name] = true
	}
	return names
}

func TestEveryMetricInTheDashboardExists(t *testing.T) {
	exists := served(t)
	for name := range charted(t) {
		if !exists[name] && (runtime.GOOS == "linux" || !strings.HasPrefix(name, "process_")) {
			t.Errorf("the server has no %s", name)
		}
	}
}

// The docs name a counter as its metric or as its field of server.Stats, somewhere in the section that says to alert.
func TestEveryMetricToAlertOnIsInTheDashboard(t *testing.T) {
	exists := served(t)
	inDashboard := charted(t)
	pages, _ := filepath.Glob("../docs/*.md")
	wordStart := regexp.MustCompile(`([a-z])([A-Z])`)
	var found int
	for _, page := range pages {
		for section := range strings.SplitSeq(read(t, page), "\n#") {
			if !strings.Contains(strings.ToLower(section), "alert on") {
				continue
			}
			for _, code := range regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(section, -1) {
				name := code[1]
				if !exists[name] {
					name = "tactus_" + strings.ToLower(wordStart.ReplaceAllString(name, "${1}_$2")) + "_total"
				}
				if !exists[name] {
					continue
				}
				found++
				if !inDashboard[name] {
					t.Errorf("%s says to alert on %s, which the dashboard lacks", page, name)
				}
			}
		}
	}
	if found == 0 {
		t.Error("the docs name nothing to alert on")
	}
}
