package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func runTool(t *testing.T, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(t.Context(), args, &out, &errs)
	return status, out.String(), errs.String()
}

func captured(ms int, direction, packet string) string {
	return `{"timestamp_unix_ms":` + strconv.Itoa(1e12+ms) + `,"executable":"game","direction":"` + direction +
		`","transport":"websocket","packet":"` + packet + `","message_id":3,"payload_len":50}` + "\n"
}

func captureDir(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestCaptureMergesFiltersAndSumsUp(t *testing.T) {
	const snapshot = "server_state_snapshot"
	a := []string{captured(0, "in", snapshot), captured(100, "out", "client_ping"), captured(2000, "in", snapshot)}
	b := []string{captured(50, "in", snapshot), captured(1000, "in", snapshot)}
	dir := captureDir(t, map[string]string{
		"a.jsonl": strings.Join(a, ""), "empty.jsonl": "", "notes.txt": "no capture",
		"b.JSONL": "\uFEFF" + strings.ReplaceAll(b[0]+"\n"+b[1]+b[1][:40]+"\n \n", "\n", "\r\n"),
	})
	status, out, said := runTool(t, "capture", dir, filepath.Join(dir, "a.jsonl"), "--lines")
	if status != 0 || out != a[0]+b[0]+a[1]+b[1]+a[2] || !strings.Contains(said, "b.JSONL:4: the last line was cut short") {
		t.Errorf("status %d, %q and\n%s", status, said, out)
	}
	for _, filter := range []string{"--direction=OUT", "--packet=Client-Ping", "--packet=hello,ping,"} {
		if _, out, _ := runTool(t, "capture", dir, "--lines", filter); out != a[1] {
			t.Errorf("%s kept\n%s", filter, out)
		}
	}
	// The gap in one file is not filled by the other's packets.
	_, out, _ = runTool(t, "capture", dir)
	if want := "game in " + snapshot + " 4 2.0 200 100.0 50 2000 ms, until 01:46:42.000"; !strings.Contains(strings.Join(strings.Fields(out), " "), want) {
		t.Errorf("want %q in\n%s", want, out)
	}
}

func TestCaptureRefusesInOneLine(t *testing.T) {
	line := captured(0, "in", "server_pong")
	dir := captureDir(t, map[string]string{
		"good": line, "torn": line[:40] + "\n" + line, "csv": "t_ms,up_ms", "other": `{"level":"INFO"}`, "long": strings.Repeat("x", 1<<20),
	})
	t.Chdir(dir)
	for args, cause := range map[string]string{
		"torn": "torn:1:", "csv": "csv:1:", "other": "needs a timestamp", "long": "too long", "missing": "missing", ".": "holds no capture",
		"good --packet=pigeon": "server_heartbeat", "good --direction=up": "in or out",
	} {
		status, out, said := runTool(t, strings.Fields("capture "+args)...)
		if status == 0 || out != "" || strings.Count(said, "\n") != 1 || !strings.Contains(said, cause) {
			t.Errorf("%s: status %d and %q, want one line about %q", args, status, said, cause)
		}
	}
}

func TestCaptureKeepsAFilesTextOutOfTheTerminal(t *testing.T) {
	dir := captureDir(t, map[string]string{"a.jsonl": captured(0, "in", `\u001b[2J`)})
	if status, out, _ := runTool(t, "capture", dir); status != 0 || strings.Contains(out, "\x1b") {
		t.Errorf("status %d and %q", status, out)
	}
}
