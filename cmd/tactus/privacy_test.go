package main

import (
	"bufio"
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/handle"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/examples/arena"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/host/capture"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// chat says something in the arena, resumes its session once, and returns the session's secret.
func chat(t *testing.T, url string, words arena.Words, o client.Options) []byte {
	t.Helper()
	c, err := client.Dial(t.Context(), url, arena.Game, o)
	if err != nil {
		t.Fatal(err)
	}
	messages := handle.Cast[game.Game](arena.Game).Messages()
	say := messages[slices.IndexFunc(messages, func(p *game.Payload) bool { return p.Name == "say" })]
	ctx, answered := context.WithCancel(t.Context())
	defer answered()
	payload, err := protocol.Pack(say.Codec, unsafe.Pointer(&words))
	if err == nil {
		c.Do(func(r *tactus.Replica) {
			err = handle.Cast[replica.Replica](r).Send(say, payload, r.Now(), func(_ []byte, refusal error) {
				answered()
				if refusal != nil {
					t.Error(refusal)
				}
			})
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	_ = c.Run(ctx, 60, nil)
	o.Saved = c.Suspend()
	if c, err = client.Dial(t.Context(), url, arena.Game, o); err != nil {
		t.Fatal(err)
	}
	c.Close()
	var saved wire.SavedSession
	if err := saved.Unmarshal(o.Saved); err != nil || len(saved.Resume.Secret) == 0 {
		t.Fatalf("no secret was saved: %v", err)
	}
	return saved.Resume.Secret
}

func TestTheDemosCapturesAndLogsHoldNoChatTokenOrSecret(t *testing.T) {
	const text, token = "meet at the old mill", "swordfish"
	dir := filepath.Join(t.TempDir(), "not", "made", "yet")
	t.Setenv(capture.Variable, dir)
	var serverLog, clientLog strings.Builder
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	printed, stdout := io.Pipe()
	go func() {
		run(ctx, []string{"demo", "--addr=127.0.0.1:0", "--bots=1", "--debug"}, stdout, &serverLog)
		stdout.Close()
	}()
	first, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		t.Fatal(err, serverLog.String())
	}
	secret := chat(t, strings.TrimSpace(first[strings.Index(first, "http://"):]), arena.Words{Text: text}, client.Options{
		Token: token, Logger: slog.New(slog.NewTextHandler(&clientLog, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	interrupt()
	_, _ = io.Copy(io.Discard, printed)

	all, seen := serverLog.String()+clientLog.String(), map[string]bool{}
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, name := range files {
		content, _ := os.ReadFile(name)
		all += string(content)
		for line := range strings.Lines(string(content)) {
			var fields map[string]any
			want := []string{"direction", "executable", "message_id", "packet", "payload_len", "timestamp_unix_ms", "transport"}
			if err := json.Unmarshal([]byte(line), &fields); err != nil || !slices.Equal(slices.Sorted(maps.Keys(fields)), want) {
				t.Fatalf("%s has the line %s", name, line)
			}
			seen[fmt.Sprint(fields["direction"], " ", fields["packet"], " ", fields["message_id"])] = true
		}
	}
	for _, packet := range []string{"client_hello 2", "server_welcome 2", "server_state_snapshot 3", "client_message 6"} {
		if !seen["in "+packet] || !seen["out "+packet] {
			t.Errorf("%s was not captured at both ends", packet)
		}
	}
	if !strings.Contains(all, "player returned") || !strings.Contains(all, "via=bootstrap") {
		t.Errorf("the logs lack the session:\n%s%s", &serverLog, &clientLog)
	}
	for _, private := range [][]byte{[]byte(text), []byte(token), secret} {
		for _, form := range []string{
			string(private), hex.EncodeToString(private), base64.RawStdEncoding.EncodeToString(private),
			strings.Trim(fmt.Sprintf("%q", private), `"`), fmt.Sprint(private),
		} {
			if strings.Contains(all, form) {
				t.Errorf("a capture or a log holds %q", form)
			}
		}
	}
}

func TestACaptureDirectoryThatCannotBeUsedIsOneClearError(t *testing.T) {
	t.Setenv(capture.Variable, filepath.Join(captureDir(t, map[string]string{"file": ""}), "file"))
	for _, args := range [][]string{{"demo", "--addr=127.0.0.1:0"}, {"probe", "http://127.0.0.1:1"}} {
		if status, _, said := runTool(t, args...); status != 1 || strings.Count(said, "\n") != 1 || !strings.Contains(said, capture.Variable) {
			t.Errorf("%s: status %d and %q", args[0], status, said)
		}
	}
}
