package wire

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus/clock"
	"google.golang.org/protobuf/reflect/protoreflect"
)

var update = flag.Bool("update", false, "rewrite the shared vectors")

const vectorFile = "../../testdata/wire.jsonl"

// Client envelopes that no encoder of ours writes, but that a receiver must accept.
var unusual = []string{
	"2204 1803 1805",                    // a repeated number, not packed
	"2207 1a020305 188001",              // packed, then not
	"2202 0807 2202 1009",               // one message in two parts
	"0d01000000 f80105 fa0102aabb",      // an unknown number, and an unknown packet
	"f9010102030405060708 fd0101020304", // unknown fields of fixed width
	"f801ffffffffffffffffff01",          // an unknown number that takes all 64 bits
	"0805 1001",                         // known fields with another wire type
	"2a04 08818000",                     // a number in more bytes than it needs
}

// Client envelopes that a receiver must refuse, and what the error says.
var malformed = [][2]string{
	{"0d0100", "ClientEnvelope.epoch is cut short"},
	{"1205 0801", "ClientEnvelope.hello is cut short"},
	{"12ffffffffffffffffff01", "ClientEnvelope.hello is cut short"},
	{"2a02 0880 0d01000000", "Ping.ping_id is cut short"},
	{"2a0b 08ffffffffffffffffff02", "Ping.ping_id is cut short or overlong"},
	{"2a06 088080808010", "Ping.ping_id does not fit in 32 bits"},
	{"2203 1a0180", "Receipt.missing_snapshot_ids is cut short"},
	{"1204 3202c328", "Hello.zone is not valid UTF-8"},
	{"128201" + strings.Repeat("1a00", MaxHelloCapabilities+1), "Hello.capabilities has more than 64 values"},
	{"0001", "field 0 of ClientEnvelope has an invalid number"},
	{"fb01fc01", "field 31 of ClientEnvelope has an invalid number or wire type"},
	{"80", "field 0 of ClientEnvelope is cut short"},
}

func unhex(t testing.TB, text string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	must(t, err)
	return b
}

// Each line of the file is one vector: a message, a malformed envelope, a network time or a wall time.
func TestVectors(t *testing.T) {
	type vector map[string]any
	var text bytes.Buffer
	write := func(v vector) { must(t, json.NewEncoder(&text).Encode(v)) }
	all := reference(t)
	accept := func(m codec, b []byte) {
		v := vector{"kind": "message", "message": nameOf(m), "hex": hex.EncodeToString(b), "value": agree(t, all, m, b)}
		if canonical := m.Append(nil); !bytes.Equal(canonical, b) {
			v["canonical"] = hex.EncodeToString(canonical)
		}
		if from, ok := map[string]Direction{"ClientEnvelope": FromClient, "ServerEnvelope": FromServer}[nameOf(m)]; ok {
			packets := [][]any{}
			for p, size := range Packets(from, b) {
				packets = append(packets, []any{p.ID, p.Name, size})
			}
			v["packets"] = packets
		}
		write(v)
	}
	for _, m := range roots() {
		f := filler{rand.New(rand.NewPCG(1, 0)), true}
		for range 10 {
			accept(m, marshal(t, f.message(all.ByName(protoreflect.Name(nameOf(m))))))
		}
	}
	for _, text := range unusual {
		accept(&ClientEnvelope{}, unhex(t, text))
	}
	for _, bad := range malformed {
		b := unhex(t, bad[0])
		if err := new(ClientEnvelope).Unmarshal(b); !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), bad[1]) {
			t.Errorf("%s: got error %v, want %q", bad[0], err, bad[1])
		}
		write(vector{"kind": "malformed", "hex": hex.EncodeToString(b), "error": bad[1]})
	}
	for _, at := range []clock.NetworkTime{-5e6 - 1, 0, 1, 999_999, 1e6, 16_666_666, 86_400e9 + 333_333} {
		ms, ns := SplitTime(at)
		write(vector{"kind": "time", "time": at.Milliseconds(), "ms": ms, "ns": ns})
	}
	for _, at := range []clock.WallMillis{0, 999, 1_798_200_000_123, 1 << 52} {
		m := TimestampOf(at)
		write(vector{"kind": "wall", "wall": at, "seconds": m.Seconds, "nanos": m.Nanos, "back": m.Millis()})
	}

	if *update {
		must(t, os.WriteFile(vectorFile, text.Bytes(), 0o644))
	}
	if old, err := os.ReadFile(vectorFile); err != nil || !bytes.Equal(old, text.Bytes()) {
		t.Errorf("%s is stale or unreadable (%v): run make generate", vectorFile, err)
	}
}
