package client

import (
	"log/slog"

	"github.com/tactus-netcode/tactus/internal/wire"
)

// logSamples writes a record for each snapshot and heartbeat of an envelope, with each time domain under its own name.
func (c *Client) logSamples(in *wire.ServerEnvelope) {
	log := c.options.Logger
	if !log.Enabled(c.life, slog.LevelDebug) {
		return
	}
	record := func(via string, s *wire.Snapshot) {
		log.LogAttrs(c.life, slog.LevelDebug, "sample",
			slog.String("zone", c.core.Zone()), slog.Uint64("epoch", uint64(in.Epoch)),
			slog.Uint64("tick", uint64(s.Anchor.ServerTickID)), slog.Uint64("network_time_ms", s.Anchor.NetworkTimeMs),
			slog.Uint64("session", c.core.PlayerID()), slog.String("transport", c.core.Stats().Transport),
			slog.Uint64("snapshot_id", uint64(s.SnapshotID)), slog.Uint64("input_sequence", uint64(c.core.InputSequence())),
			slog.Uint64("acknowledged_sequence", uint64(s.Inputs.AcknowledgedSequence)),
			slog.Bool("full_sync", s.FullSync), slog.String("via", via))
	}
	switch s := &in.StateSnapshot; {
	case in.HasStateSnapshot && s.SnapshotID == 0:
		record("bootstrap", s)
	case in.HasStateSnapshot:
		record("datagram", s)
	}
	if in.HasHeartbeat {
		record("heartbeat", &wire.Snapshot{Anchor: in.Heartbeat.Anchor, Inputs: in.Heartbeat.Inputs})
	}
	for i := range in.Repair.Snapshots {
		record("repair", &in.Repair.Snapshots[i])
	}
}
