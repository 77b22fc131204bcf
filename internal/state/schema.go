package state

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
)

// Limits on a schema.
const (
	MaxDeclarations = 1024    // in each of its lists
	MaxSchemaBytes  = 1 << 20 // as JSON
)

// The values of [Declaration.Mode].
const (
	Shared     = "shared"     // a kind with exactly one entity, which everyone sees
	Moving     = "moving"     // a kind that has a motion function
	Reliable   = "reliable"   // a message that arrives once and in order
	Unreliable = "unreliable" // a message that may be lost, and is dropped if a newer one came first
	Intent     = "intent"     // a message of which the newest always arrives, and stale ones are dropped
	Request    = "request"    // a reliable message with a reply
)

// A Schema is everything that a game declares. Each list is sorted by name, and the wire refers to a declaration by
// its index.
type Schema struct {
	Game     string        `json:"game"`
	Kinds    []Declaration `json:"kinds"`
	Inputs   []Declaration `json:"inputs"`
	Events   []Declaration `json:"events"`
	Messages []Declaration `json:"messages"`
	// Data has the join data, the zones' parameters and the listing. Of a queue, only the name counts.
	Data   []Declaration `json:"data,omitempty"`
	Queues []Declaration `json:"queues,omitempty"`
}

// A Declaration is a named struct.
type Declaration struct {
	Name    string `json:"name"`
	Mode    string `json:"mode,omitempty"`
	Type    *Type  `json:"type"`
	Reply   *Type  `json:"reply,omitempty"`   // of a request
	Kind    string `json:"kind,omitempty"`    // that an input steps
	Stamped bool   `json:"stamped,omitempty"` // a message that carries a time
	Member  bool   `json:"member,omitempty"`  // a kind that the world step covers
}

// Forms returns those in which a kind travels: to every viewer, and to an entity's owner.
func (d *Declaration) Forms() (viewed, exact Form) {
	switch {
	case d.Member:
		return MemberViewed, MemberExact
	case d.Mode == Shared:
		// Steps read it, so every client needs every bit.
		return Exact, Exact
	}
	return Viewed, Exact
}

// JSON returns the schema as it travels in the handshake.
func (s *Schema) JSON() string {
	b, err := json.Marshal(s)
	if err != nil {
		panic(err) // a validated schema holds only finite numbers and strings
	}
	return string(b)
}

// Hash returns the fingerprint of a schema's JSON.
func Hash(schemaJSON string) string {
	sum := sha256.Sum256([]byte(schemaJSON))
	return hex.EncodeToString(sum[:8])
}

// ParseSchema reads and checks a peer's schema.
func ParseSchema(text string) (*Schema, error) {
	if len(text) > MaxSchemaBytes {
		return nil, fmt.Errorf("schema: %d bytes, and the limit is %d", len(text), MaxSchemaBytes)
	}
	var s Schema
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		return nil, fmt.Errorf("schema: %w", err)
	}
	fields := 0
	for _, list := range s.lists() {
		if len(list.declarations) > MaxDeclarations {
			return nil, fmt.Errorf("schema: more than %d of %s", MaxDeclarations, list.noun)
		}
		for i, d := range list.declarations {
			if Index(list.declarations, d.Name) != i {
				return nil, fmt.Errorf("schema: the %s %q is declared twice", list.noun, d.Name)
			}
			err := d.Type.validate(d.Name)
			if err == nil && (d.Mode == Request || d.Reply != nil) {
				err = d.Reply.validate(d.Name)
			}
			if err != nil {
				return nil, fmt.Errorf("schema: %s %w", list.noun, err)
			}
			fields += d.Type.size()
		}
	}
	if fields > 16*MaxFields {
		return nil, fmt.Errorf("schema: more than %d fields in all", 16*MaxFields)
	}
	for _, in := range s.Inputs {
		if Index(s.Kinds, in.Kind) < 0 {
			return nil, fmt.Errorf("schema: input %q steps the unknown kind %q", in.Name, in.Kind)
		}
	}
	return &s, nil
}

// Index returns the place of a name in a list, or -1.
func Index(list []Declaration, name string) int {
	return slices.IndexFunc(list, func(d Declaration) bool { return d.Name == name })
}

type list struct {
	noun         string
	declarations []Declaration
	// mayGrow says that a client can play on a server that has more of these, since it can skip them. It could neither
	// draw an unknown kind nor steer with an unknown input.
	mayGrow bool
}

func (s *Schema) lists() [6]list {
	return [6]list{
		{"kind", s.Kinds, false}, {"input", s.Inputs, false}, {"event", s.Events, true}, {"message", s.Messages, true},
		{"data", s.Data, true}, {"queue", s.Queues, true},
	}
}
