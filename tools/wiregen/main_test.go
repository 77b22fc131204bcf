package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A checkout is a freshly generated copy of the files that wiregen reads and writes.
type checkout struct {
	*testing.T
	root string
}

const protoFile = protoDir + "/tactus.proto"

func newCheckout(t *testing.T) checkout {
	c := checkout{t, t.TempDir()}
	for _, dir := range []string{filepath.Dir(descriptorFile), "web/src/wire", "docs"} {
		c.must(os.MkdirAll(filepath.Join(c.root, dir), 0o755))
	}
	for _, file := range []string{protoFile, protoDir + "/registry.proto", lockFile, protocolPage} {
		c.write(file, checkout{t, "../.."}.read(file))
	}
	c.must(run(c.root, false))
	return c
}

func (c checkout) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c checkout) read(file string) string {
	b, err := os.ReadFile(filepath.Join(c.root, file))
	c.must(err)
	return string(b)
}

func (c checkout) write(file, text string) {
	c.must(os.WriteFile(filepath.Join(c.root, file), []byte(text), 0o644))
}

func (c checkout) replace(file, old, with string) {
	c.Helper()
	text := c.read(file)
	if !strings.Contains(text, old) {
		c.Fatalf("%s has no %q", file, old)
	}
	c.write(file, strings.Replace(text, old, with, 1))
}

func (c checkout) addField(message, field string) {
	c.replace(protoFile, "message "+message+" {", "message "+message+" {\n"+field)
}

func (c checkout) refused(check bool, want string) {
	c.Helper()
	if err := run(c.root, check); err == nil || !strings.Contains(err.Error(), want) {
		c.Errorf("got error %v, want one with %q", err, want)
	}
}

func TestStaleFilesFailTheCheck(t *testing.T) {
	c := newCheckout(t)
	c.must(run(c.root, true))
	for _, file := range append([]string{descriptorFile, lockFile}, sources...) {
		c.write(file, c.read(file)+"\n")
		c.refused(true, file+" is stale")
		c.must(run(c.root, false))
	}
	c.replace(protocolPage, "| server | either |", "| server | reliable |")
	c.refused(true, protocolPage+" is stale")
	c.replace(protocolPage, "<!-- end generated: packets -->", "")
	c.refused(false, "lacks the lines")
}

func TestDeclaredTimeFieldReachesEveryTable(t *testing.T) {
	c := newCheckout(t)
	c.replace(protocolPage, "# ", "Prose stays.\n# ")
	c.addField("Goodbye", `uint64 back_at_tick = 90 [(time) = {domain: TICK, zero: "never"}];`)
	c.addField("Goodbye", `string time_zone = 91 [(not_time) = true];`)
	c.refused(true, "is stale")
	c.must(run(c.root, false))
	for _, want := range [][2]string{
		{"internal/wire/messages.gen.go", "BackAtTick clock.Tick"},
		{"web/src/wire/messages.ts", "backAtTick: Tick;"},
		{"web/src/wire/messages.ts", `{ number: 90, name: "backAtTick", type: "uint64" },`},
		{lockFile, "Goodbye.back_at_tick = 90 uint64 TICK"},
		{protocolPage, "| `Goodbye.back_at_tick` | `TICK` | simulation step | never |"},
		{protocolPage, "Prose stays."},
	} {
		if !strings.Contains(strings.Join(strings.Fields(c.read(want[0])), " "), want[1]) {
			t.Errorf("%s lacks %q", want[0], want[1])
		}
	}
}

func TestUndeclaredFieldsAreRefused(t *testing.T) {
	for _, test := range []struct{ message, field, want string }{
		{"Goodbye", "uint64 retry_after_ms = 90;", "Goodbye.retry_after_ms: looks like a time field"},
		{"Goodbye", "uint64 lastTick = 90;", "lower_snake_case"},
		{"Goodbye", "uint64 last_tick = 90;", "looks like a time field"},
		{"Goodbye", "uint32 chat_sequence = 90;", "looks like a time field"},
		{"Goodbye", "repeated uint64 lost_snapshot_ids = 90 [(most) = 4];", "looks like a time field"},
		{"Goodbye", "google.protobuf.Timestamp when = 90;", "looks like a time field"},
		{"Goodbye", "uint32 wait_ms = 90 [(time) = {domain: DURATION}];", "gives its unit"},
		{"Goodbye", `uint32 wait_ms = 90 [(time) = {unit: "ms"}];`, "names no domain"},
		{"Goodbye", "repeated string hints = 90;", "needs a bound"},
		{"Goodbye", "double weight = 90;", "not supported"},
		{"Goodbye", "Goodbye cause = 90;", "contains itself"},
		{"ServerEnvelope", "Stamp extra = 90;", "is a packet but is not declared"},
	} {
		c := newCheckout(t)
		c.addField(test.message, test.field)
		c.refused(false, test.want)
	}
}

func TestBreakingChangesAreRefused(t *testing.T) {
	for _, test := range []struct{ old, with, want string }{
		{"bool retry = 3;", "bool retry = 90;", `Goodbye.retry was "3 bool" and is now "90 bool"`},
		{"bool retry = 3;", "uint32 retry = 3;", `is now "3 uint32"`},
		{"bool retry = 3;", "repeated bool retry = 3 [(most) = 2];", `is now "3 bool repeated"`},
		{"bool retry = 3;", "", "Goodbye.retry was removed"},
		{"bool retry = 3;", "reserved 4000;", "Goodbye.retry was removed"},
		{"reserved 6;", "bool other = 6;", "Event.cause_sequence was removed"},
		{"bool retry = 3;", "bool fatal = 3;", "Goodbye.retry was removed or renamed"},
		{`unit: "100 µs"`, `unit: "ms"`, "InputReport.earliness was"},
		{"domain: REVISION", "domain: TICK", "Event.revision was"},
	} {
		c := newCheckout(t)
		c.replace(protoFile, test.old, test.with)
		c.refused(true, test.want)
		c.refused(false, test.want)
	}
}
