//go:build !js

package transport

import (
	"os"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
)

// quicConfig is what both ends ask of QUIC.
func quicConfig() *quic.Config {
	silenceBufferWarning()
	return &quic.Config{
		EnableDatagrams:                  true,
		EnableStreamResetPartialDelivery: true,
		RequireStreamCreditRelease:       true,
		KeepAlivePeriod:                  10 * time.Second,
		// The shorter of the two ends' timeouts holds, so the server's decides.
		MaxIdleTimeout: clientPatience,
		// The smallest packet that QUIC allows holds wire.MaxDatagram, and passes through any tunnel.
		InitialPacketSize:       1200,
		DisablePathMTUDiscovery: true,
		// HTTP/3 and one session need two and three.
		MaxIncomingStreams:    4,
		MaxIncomingUniStreams: 8,
	}
}

// silenceBufferWarning uses quic-go's only switch for a line that it would write to
// the standard logger on almost every Linux machine. The server reports it instead.
var silenceBufferWarning = sync.OnceFunc(func() {
	const name = "QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING"
	if _, set := os.LookupEnv(name); !set {
		_ = os.Setenv(name, "true")
	}
})
