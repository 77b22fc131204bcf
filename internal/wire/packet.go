package wire

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// Direction says which end sent an envelope.
type Direction uint8

// The directions of a [ClientEnvelope] and of a [ServerEnvelope].
const (
	FromClient Direction = iota
	FromServer
)

// Channel says how a packet travels when the connection has datagrams.
type Channel uint8

// The channels.
const (
	ChannelEither Channel = iota
	ChannelDatagram
	ChannelReliable
)

// A Packet is an entry of the registry.
type Packet struct {
	// ID is the packet's field number in its envelope.
	ID        uint32
	Name      string
	Direction Direction
	Channel   Channel
	// Capability is empty if every peer has the packet.
	Capability string
}

// Packets yields each packet in an encoded envelope, with the length of its encoding, and decodes none of them. One
// from a newer peer has the name "unknown". It stops where the envelope is malformed.
func Packets(from Direction, envelope []byte) iter.Seq2[Packet, int] {
	return func(yield func(Packet, int) bool) {
		for r := (reader{rest: envelope}); r.next(); {
			if protowire.Type(r.tag&7) != protowire.BytesType {
				continue
			}
			if !yield(packetOf(from, uint32(r.tag>>3)), len(r.data)) {
				return
			}
		}
	}
}

func packetOf(from Direction, id uint32) Packet {
	for _, p := range registry {
		if p.Direction == from && p.ID == id {
			return p
		}
	}
	return Packet{ID: id, Name: "unknown", Direction: from}
}

// PacketNames lists the names in the registry.
func PacketNames() (names []string) {
	for _, p := range registry {
		names = append(names, p.Name)
	}
	return names
}
