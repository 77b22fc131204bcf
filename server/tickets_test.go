package server

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-netcode/tactus/internal/engine"
)

func TestATicketIsSpentOnceAndRunsOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		office := newTickets(30 * time.Second)
		guest := engine.Identity{From: "main"}
		used, unused := office.issue(guest, "cave"), office.issue(guest, "cave")
		first, _ := office.redeem(used, "cave")
		rival, _ := office.redeem(used, "cave")
		if !first.Spend() || rival.Spend() {
			t.Error("of two hellos at once, just one should get in")
		}
		valid := func(ticket string) bool {
			_, err := office.redeem(ticket, "cave")
			return err == nil
		}
		if time.Sleep(59 * time.Second); valid(used) || !valid(unused) {
			t.Errorf("after 59 s the used one is valid: %v, and another guest's: %v", valid(used), valid(unused))
		}
		if time.Sleep(2 * time.Second); valid(used) || valid(unused) {
			t.Error("one is valid after 61 s")
		}
		time.Sleep(time.Minute)
		for range office.spent.Range {
			t.Error("a ticket that has run out is still remembered")
		}
	})
}
