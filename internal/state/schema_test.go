package state

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func kindWith(fields string) string {
	return `{"kinds":[{"name":"k","type":{"kind":"struct","fields":[` + fields + `]}}]}`
}

// badSchemas are refused in both languages, and Go's error has the cause.
var badSchemas = [][2]string{
	{`{`, "unexpected end"},
	{`{"kinds":[{"name":"k"}]}`, "not a struct"},
	{`{"inputs":[{"name":"i","kind":"k","type":{"kind":"struct"}}]}`, "unknown kind"},
	{`{"messages":[{"name":"m","mode":"request","type":{"kind":"struct"}}]}`, "not a struct"},
	{kindWith(`null`), "missing"},
	{kindWith(`{"name":"a","kind":"pointer"}`), "unknown kind"},
	{kindWith(`{"name":"__proto__","kind":"int"}`), "taken"},
	{kindWith(`{"name":"a","kind":"int"},{"name":"a","kind":"int"}`), "taken"},
	{kindWith(`{"name":"a","kind":"string"}`), "length"},
	{kindWith(`{"name":"a","kind":"slice","len":1}`), "missing"},
	{kindWith(`{"name":"a","kind":"map","len":1,"elem":{"kind":"int"},"key":{"kind":"bool"}}`), "keys"},
	{kindWith(`{"name":"a","kind":"float","step":-1}`), "step"},
	{kindWith(`{"name":"a","kind":"float","range":[1,0]}`), "above max"},
	{kindWith(`{"name":"a","kind":"float","blend":"lerp","velocity":"b"}`), "velocity"},
	{kindWith(`{"name":"a","kind":"array","len":4096,"elem":{"kind":"struct","fields":[` +
		`{"name":"b","kind":"bool"},{"name":"c","kind":"struct"}]}}`), "more than 4096"},
	{kindWith(strings.Repeat(`{"kind":"struct","fields":[`, 16) + strings.Repeat(`]}`, 16)), "deep"},
}

// unsafeSchemas would harm only Go code.
var unsafeSchemas = [][2]string{
	{kindWith(`{"name":"a","kind":"float","blend":"quat"}`), "four floats"},
	{`{"events":[{"name":"e","type":{"kind":"struct"}},{"name":"e","type":{"kind":"struct"}}]}`, "twice"},
}

func TestBadSchemaIsRefused(t *testing.T) {
	for _, c := range slices.Concat(badSchemas, unsafeSchemas, [][2]string{{strings.Repeat(" ", MaxSchemaBytes+1), "limit"}}) {
		if _, err := ParseSchema(c[0]); !strings.Contains(fmt.Sprint(err), c[1]) {
			t.Errorf("%.200s: got %v, want %q", c[0], err, c[1])
		}
	}
}

func TestSchemaSurvivesItsJSON(t *testing.T) {
	s, err := ParseSchema(sampleSchema)
	if err != nil || s.JSON() != sampleSchema {
		t.Fatalf("got %+v, %v", s, err)
	}
}

func TestDifferenceNamesWhatChanged(t *testing.T) {
	for _, c := range [][3]string{
		{`"name":"hp"`, `"name":"life"`, `the kind "ship" differs in the field "hp"`},
		{`"name":"letter"`, `"name":"note"`, `the server lacks the message "letter"`},
		{`"game":"sample"`, `"game":"other"`, "the games' names differ"},
	} {
		other := strings.Replace(sampleSchema, c[0], c[1], 1)
		if got := Difference(sampleSchema, other); got != c[2] || Hash(other) == Hash(sampleSchema) {
			t.Errorf("got %q and the hash %s, want %q and another hash", got, Hash(other), c[2])
		}
	}
}
