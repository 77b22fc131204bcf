// Package wire holds the messages that clients and servers exchange, and their protobuf codec.
//
// tactus.proto declares them, and `make generate` writes the files named *.gen.go from it. A message is a plain
// value. A singular message field X comes with HasX, and is sent only if that is set. Encoding into a buffer with
// room, and decoding into a message that has been used before, allocate nothing but strings.
package wire

import "errors"

// Version is the version of the protocol that this package speaks.
const Version = 2

// CapabilityClockSync names anchors, pings and pongs. Both ends must have it.
const CapabilityClockSync = "clock_sync_v1"

// MaxDatagram is the most bytes in one datagram. It fits QUIC's smallest packet, also after a change of address.
const MaxDatagram = 1150

// ErrMalformed is wrapped by every error about bytes or values that the protocol does not allow.
var ErrMalformed = errors.New("malformed packet")

// MaxServerFrame is the most bytes in one envelope from a server.
const MaxServerFrame = 32 << 20
