package state

import (
	"strings"
	"testing"
)

func TestFingerprintsNameWhatKeepsAClientOut(t *testing.T) {
	one := &Type{Kind: Struct}
	schema := func(change func(*Schema)) *Fingerprints {
		s := &Schema{Game: "g", Kinds: []Declaration{{Name: "ship", Type: one}}, Messages: []Declaration{{Name: "say it", Type: one}}}
		change(s)
		return s.Fingerprints()
	}
	client := schema(func(*Schema) {}).Texts()
	added := []Declaration{{Name: "new", Type: one}}
	for want, change := range map[string]func(*Schema){
		"": func(s *Schema) {
			s.Events = added
			s.Messages = append(s.Messages, added...)
		},
		`the client lacks the kind "new"`:       func(s *Schema) { s.Kinds = append(s.Kinds, added...) },
		`the client lacks the input "new"`:      func(s *Schema) { s.Inputs = added },
		`the server lacks the message "say it"`: func(s *Schema) { s.Messages = nil },
		`the message "say it" differs`:          func(s *Schema) { s.Messages[0].Stamped = true },
		`the server lacks the game "g"`:         func(s *Schema) { s.Game = "h" },
	} {
		if got := schema(change).Difference(client); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, text := range []string{"", "kind", "kind ship", "thing ship 00"} {
		if got := schema(func(*Schema) {}).Difference([]string{text}); !strings.Contains(got, "is not the fingerprint") {
			t.Errorf("%q: got %q", text, got)
		}
	}
	huge := schema(func(s *Schema) { s.Kinds[0].Name = strings.Repeat("x", MaxFingerprintBytes) })
	if huge.Texts() != nil {
		t.Error("fingerprints that do not fit in a hello are sent")
	}
}
