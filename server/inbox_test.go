package server

import (
	"testing"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/wire"
)

func TestOnlyUrgentEnvelopesWakeAZoneAndNoneAllocates(t *testing.T) {
	for name, test := range map[string]struct {
		wire.ClientEnvelope
		wakes bool
	}{
		"inputs":  {wire.ClientEnvelope{HasInputBatch: true, HasPing: true, HasReceipt: true, Receipt: wire.Receipt{NewestSnapshotID: 9}}, false},
		"message": {wire.ClientEnvelope{Messages: []wire.Message{{}}}, true},
		"goodbye": {wire.ClientEnvelope{HasGoodbye: true}, true},
		"gap":     {wire.ClientEnvelope{HasReceipt: true, Receipt: wire.Receipt{MissingSnapshotIDs: []clock.SnapshotID{3}}}, true},
	} {
		in, from, b := &inbox{limit: 1 << 10, wake: make(chan struct{}, 1)}, new(seat), test.Append(nil)
		var taken batch
		allocations := testing.AllocsPerRun(100, func() {
			if !in.addEnvelope(from, 1, b) {
				t.Fatal("a connection's share is not renewed")
			}
			in.swap(&taken)
			taken.empty()
		})
		if woken := len(in.wake) > 0; woken != test.wakes || allocations != 0 {
			t.Errorf("%s: woken %v, %v allocations", name, woken, allocations)
		}
	}
}
