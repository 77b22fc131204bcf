package main

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"
)

const simTrace = "t_ms,up_ms,down_ms\n0,10,30\n1000,10,30\n"

// inSimFolder moves to an empty folder, but for a few traces.
func inSimFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"clean.csv": simTrace,
		"saved.csv": "\ufeffMy link;;\r\nT_ms;Up_ms;Down_ms\r\n0;10,0;30\r\n;;\r\n1000;10;30\r\n",
		"bad.csv":   simTrace + "500,1,1\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func runSim(t *testing.T, flags string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(t.Context(), strings.Fields("sim "+flags), &out, &errs)
	return status, out.String(), errs.String()
}

func simReading(t *testing.T, flags, key string) float64 {
	t.Helper()
	_, out, errs := runSim(t, "--json --duration 8s "+flags)
	var report map[string]any
	if err := json.Unmarshal([]byte(out), &report); err != nil {
		t.Fatalf("%s: %v: %s", flags, err, errs)
	}
	v, ok := report[key].(float64)
	if !ok {
		t.Fatalf("%s: no number %q in %s", flags, key, out)
	}
	return v
}

func TestSimFlagsTakeEffect(t *testing.T) {
	inSimFolder(t)
	for _, test := range []struct {
		flags, key   string
		want, within float64
	}{
		{"--trace clean.csv", "rtt_median_ms", 40, 0},
		{"--trace saved.csv", "rtt_median_ms", 40, 0},
		{"--trace clean.csv", "clock_error_p99_ms", 10, 0.1},
		{"--trace clean.csv --skew -200", "clock_bound_held", 1, 0},
		{"--trace clean.csv --skew 50000ppm", "clock_bound_held", 0.5, 0.49},
		{"--trace clean.csv --timer-resolution 20ms", "bad_frames", 0.6, 0.4},
		{"--trace clean.csv --delay 100ms", "view_delay_ms", 130, 0.1},
		{"--trace clean.csv --delay 0", "view_delay_ms", 50, 20},
		{"--trace clean.csv --lead 100ms --fps 1000", "input_delay_ms", 90, 1},
		{"--trace clean.csv --rate 60", "key_to_own_screen_ms", 8.3, 0.5},
		// Half a tick, 90 ms to the step and 130 ms to the view, which starts to show a tick one tick before its time.
		{"--trace clean.csv --lead 100ms --delay 100ms --fps 1000", "key_to_other_screen_ms", 203.3, 2},
		{"--trace clean.csv --lead 0", "late_inputs", 1, 0},
		{"--trace clean.csv --lead 1s", "late_inputs", 0, 0},
		{"--link LAN --fps 59.94", "frames", 180, 1},
		{"--link 150MS", "rtt_median_ms", 150, 1},
		{"--link lan --rate 128", "inputs", 384, 3},
		{"--link satellite --transport Stream", "rtt_median_ms", 615, 10},
		{"--link satellite --transport WebSocket", "rtt_median_ms", 615, 10},
		{"--link lan --crowd 100", "deferred", 0, 0},
		{"--link thin --crowd 2000", "deferred", 1500, 499},
		{"--link thin --crowd 2000", "deferred_age_ms", 500, 460},
		{"--link awful --seed 9", "loss", 0.2, 0.18},
		{"--link lan", "resets", 0, 0}, {"--link lan", "snaps", 0, 0}, {"--link lan", "corrections", 0, 0},
	} {
		if got := simReading(t, test.flags, test.key); math.Abs(got-test.want) > test.within {
			t.Errorf("%s: %s is %v, want %v ± %v", test.flags, test.key, got, test.want, test.within)
		}
	}
	delay := func(flags string) float64 { return simReading(t, "--link mobile "+flags, "view_delay_ms") }
	if first := delay(""); first != delay("--seed 1") || first == delay("--seed 2") || first == delay("--transport stream") {
		t.Error("the seed and the transport do not decide the run")
	}
}

func TestSimWritesItsReportAndFiles(t *testing.T) {
	inSimFolder(t)
	status, out, errs := runSim(t, "--duration 10s --frames frames.csv --html page.html")
	frames, _ := os.ReadFile("frames.csv")
	page, _ := os.ReadFile("page.html")
	if status != 0 || !strings.HasPrefix(out, "wifi, seed 1, 10s") || strings.Count(out, "\n") != 7 {
		t.Errorf("status %d: %s%s", status, out, errs)
	}
	if rows := strings.Count(string(frames), "\n"); rows != 601 || !strings.HasSuffix(string(page), "</html>\n") {
		t.Errorf("%d rows of frames, and a page of %d bytes", rows, len(page))
	}
}

func TestSimRefusesInOneLineAndHarmsNoFile(t *testing.T) {
	inSimFolder(t)
	for flags, want := range map[string]string{
		"--link wifi --trace clean.csv":          "--link and --trace can't be used together",
		"--link dialup":                          "choose from lan, broadband",
		"--trace gone.csv":                       "gone.csv",
		"--trace bad.csv":                        "bad.csv: trace: line 4: time goes back",
		"--duration 60":                          `--duration: want a length of time with its unit, such as 100ms, 90s or 1h, but got "60"`,
		"--duration":                             "with its unit",
		"--duration 0":                           "above 0",
		"--duration 3s --html clean.csv":         "the first 5s are not measured",
		"--duration 1000h":                       "720h",
		"--delay 100":                            "with its unit",
		"--delay -5ms":                           `"-5ms"`,
		"--delay 1m":                             "over the limit of 3s",
		"--lead 2s":                              "over the limit of 1s",
		"--crowd 20000":                          "not in 0 to 10000",
		"--rate 0":                               "above 0",
		"--rate 1000":                            "240",
		"--fps 59,94":                            "--fps",
		"--fps NaN":                              "frame rate",
		"--skew fast":                            "parts per million",
		"--skew NaN":                             "skew",
		"--timer-resolution 5s":                  "timer resolution",
		"--transport udp":                        "want datagram",
		"--frames -":                             "a file's name",
		"--frames a --html ./a":                  "both name",
		"--trace clean.csv --frames ./clean.csv": "would be overwritten",
		"--html no/such/folder.html":             "--html: open",
	} {
		status, out, errs := runSim(t, flags)
		if status == 0 || out != "" || !strings.Contains(errs, want) || strings.Count(errs, "\n") != 1 {
			t.Errorf("%s: status %d, %q, want one line with %q", flags, status, out+errs, want)
		}
	}
	if kept, _ := os.ReadFile("clean.csv"); string(kept) != simTrace {
		t.Errorf("the trace now holds %q", kept)
	}
}
