package engine

import (
	"slices"

	"github.com/tactus-netcode/tactus/internal/wire"
)

// ReadHello decodes the first envelope of a connection. The hello shares no memory with b.
func ReadHello(b []byte) (*wire.Hello, *wire.Goodbye) {
	var in wire.ClientEnvelope
	if err := in.Unmarshal(slices.Clone(b)); err != nil {
		return nil, farewell(CodeMalformed, "%v", err)
	}
	if !in.HasHello {
		return nil, farewell(CodeMalformed, "the first packet must be a hello")
	}
	return &in.Hello, nil
}

func hasClockSync(capabilities []string) bool {
	return slices.Contains(capabilities, wire.CapabilityClockSync)
}

// Check decides whether a hello suits this game at all. A driver calls it before it spends anything on the hello.
// It is safe for concurrent use.
func (r *Rules) Check(h *wire.Hello) *wire.Goodbye {
	switch {
	case h.MinVersion > wire.Version || h.MaxVersion < wire.Version:
		return farewell(CodeVersion, "the client speaks protocol versions %d to %d, and the server %d", h.MinVersion, h.MaxVersion, wire.Version)
	case !hasClockSync(h.Capabilities):
		return farewell(CodeCapability, "the client lacks the capability %s", wire.CapabilityClockSync)
	case h.Game != "" && h.Game != r.Game.name:
		return farewell(CodeSchema, "the client was built for the game %.64q, and the server runs %q", h.Game, r.Game.name)
	case h.SchemaHash != "" && h.SchemaHash != r.Game.hash:
		g := farewell(CodeSchema, "the client was built for another schema of the game %q", r.Game.name)
		g.Schema = r.Game.schema
		return g
	}
	return nil
}
