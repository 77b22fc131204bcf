package protocol

import (
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/wire"
)

const (
	// DefaultTimeout is the silence after which a connection counts as lost, unless the welcome gives another.
	DefaultTimeout = 10 * time.Second
	// BaselineWindow bounds the snapshots that may wait for a receipt to become the baseline.
	BaselineWindow = 256
)

// ReadHello decodes the first envelope of a connection. The hello shares no memory with b.
func ReadHello(b []byte) (*wire.Hello, *wire.Goodbye) {
	var in wire.ClientEnvelope
	if err := in.Unmarshal(slices.Clone(b)); err != nil {
		return nil, Final(CodeMalformed, "%v", err)
	}
	if !in.HasHello {
		return nil, Final(CodeMalformed, "the first packet must be a hello")
	}
	return &in.Hello, nil
}

// HasClockSync reports whether a list has the one capability that both ends must have.
func HasClockSync(capabilities []string) bool {
	return slices.Contains(capabilities, wire.CapabilityClockSync)
}

// CheckHello decides whether a hello suits a frozen game at all. A server asks before it spends anything on it.
func CheckHello(g *game.Game, h *wire.Hello) *wire.Goodbye {
	switch {
	case h.MinVersion > wire.Version || h.MaxVersion < wire.Version:
		return Final(CodeVersion, "the client speaks protocol versions %d to %d, and the server %d", h.MinVersion, h.MaxVersion, wire.Version)
	case !HasClockSync(h.Capabilities):
		return Final(CodeCapability, "the client lacks the capability %s", wire.CapabilityClockSync)
	case h.Game != "" && h.Game != g.Name():
		return Final(CodeSchema, "the client was built for the game %.64q, and the server runs %q", h.Game, g.Name())
	case h.SchemaHash != "" && h.SchemaHash != g.Hash():
		return checkDeclarations(g, h.Declarations)
	}
	return nil
}

// checkDeclarations decides on a client that was built for another schema.
func checkDeclarations(g *game.Game, fingerprints []string) *wire.Goodbye {
	why := Final(CodeSchema, "the client was built for another schema of the game %q", g.Name())
	why.Schema = g.Schema()
	if len(fingerprints) == 0 {
		return why
	}
	difference := g.Fingerprints().Difference(fingerprints)
	if difference == "" {
		return nil
	}
	why.Reason += ": " + difference
	return why
}

// FromMillis converts a duration from the wire.
func FromMillis(ms uint32) time.Duration { return time.Duration(ms) * time.Millisecond }

// ToMillis converts a duration for the wire. It rounds down, and saturates at both ends.
func ToMillis(d time.Duration) uint32 { return uint32(max(0, min(d.Milliseconds(), 1<<32-1))) }
