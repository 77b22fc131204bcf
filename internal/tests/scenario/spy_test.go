package scenario

import (
	"bytes"
	"flag"
	"math"
	"testing"

	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/tests/snapshottest"

	"github.com/tactus-netcode/tactus"
	declared "github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/netsim"
)

var effort = flag.Int("effort", 1, "multiplies the number of seeds that each property is tried with")

// spy reads every packet to a client as a cheat would, with none of the client's own code, and fails if one holds
// another player's owner field, or an entity beyond the radius and its margin.
func spy(t *testing.T, clients map[string]*netsim.Client, s **stage, radius float64) func(netsim.Packet) {
	schema, err := state.ParseSchema(handle.Cast[declared.Game](game).Schema())
	if err != nil {
		t.Fatal(err)
	}
	readers := map[*netsim.Client]*snapshottest.Reader{}
	looked := 0
	t.Cleanup(func() {
		if looked == 0 {
			t.Error("the spy saw no entity")
		}
	})
	return func(p netsim.Packet) {
		if p.Up {
			return
		}
		var me *tactus.Player
		for account, c := range clients {
			if c == p.Client {
				me = (*s).players[account]
			} else if containsAtAnyShift(p.Bytes, []byte("secret of "+account)) {
				t.Errorf("the secret of %s went to another client", account)
			}
		}
		var in wire.ServerEnvelope
		if err := in.Unmarshal(p.Bytes); err != nil || in.HasFragment {
			t.Fatalf("the spy cannot read a packet: %v", err)
		}
		if !in.HasStateSnapshot {
			return
		}
		if readers[p.Client] == nil {
			readers[p.Client] = snapshottest.NewReader(t, schema.JSON())
		}
		viewed, owned := readers[p.Client].Read(&in.StateSnapshot)
		centre := ships.Get((*s).zone, me.Entity())
		for _, kind := range []string{"ship", "rock"} {
			table := &viewed.Tables[state.Index(schema.Kinds, kind)]
			for i := range table.IDs {
				looked++
				if x, y := table.Row(i).Nums[0], table.Row(i).Nums[1]; math.Hypot(x-centre.X, y-centre.Y) > radius*leaveFactor+0.02 {
					t.Errorf("entity %d at %g, %g went to a player at %g, %g", table.IDs[i], x, y, centre.X, centre.Y)
				}
			}
		}
		if ids := owned.Tables[state.Index(schema.Kinds, "ship")].IDs; len(ids) != 1 || ids[0] != me.Entity() {
			t.Errorf("the ships %v went exact to the player of ship %d", ids, me.Entity())
		}
	}
}

// containsAtAnyShift looks for text in packed bits, where it need not start on a byte.
func containsAtAnyShift(packet, text []byte) bool {
	shifted := append(bytes.Clone(packet), 0)
	for range 8 {
		if bytes.Contains(shifted, text) {
			return true
		}
		for i := range packet {
			shifted[i] = shifted[i]>>1 | shifted[i+1]<<7
		}
	}
	return false
}

func TestTheSpyFindsAnOwnersOwnSecret(t *testing.T) {
	found := false
	s := newStageWith(t, tactus.Settings{}, netsim.Options{OnPacket: func(p netsim.Packet) {
		found = found || containsAtAnyShift(p.Bytes, []byte("secret of ada"))
	}})
	s.Join("ada", usual)
	s.Run(sec)
	if !found {
		t.Error("a search of the packets would not notice a leak")
	}
}
