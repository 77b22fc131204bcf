package cluster

import (
	"testing"

	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/tests/natstest"
)

// onOneNodeAndTwo runs a test with the holder and the polite request on the same node, and on different ones.
func onOneNodeAndTwo(t *testing.T, test func(t *testing.T, a, b testNode)) {
	t.Parallel()
	t.Run("one node", func(t *testing.T) {
		a := join(t, natstest.Start(t), "a")
		test(t, a, a)
	})
	t.Run("two nodes", func(t *testing.T) {
		url := natstest.Start(t)
		test(t, join(t, url, "a"), join(t, url, "b"))
	})
}

// waitsBehind makes a polite request, and returns once it has found that the holder is not in use.
func (n testNode) waitsBehind(t *testing.T, first *holder, key string) *holder {
	t.Helper()
	before := first.asked.Load()
	polite := n.acquireAs(t, key, true)
	await.Until(t, "the holder has been asked", func() bool { return first.asked.Load() > before })
	return polite
}

func TestPoliteRequestLeavesAHolderInUseAlone(t *testing.T) {
	onOneNodeAndTwo(t, func(t *testing.T, a, b testNode) {
		first := a.granted(t, "profile/ada")
		first.inUse.Store(true)
		polite := b.acquireAs(t, "profile/ada", true)
		await.Until(t, "the polite request is refused", polite.refused.Load)
		polite.release()
		must(t, a.Store().Commit(t.Context(), put("profile/ada", "hat", 0)))
		if first.wanted.Load() || polite.granted.Load() {
			t.Error("the polite request disturbed the holder")
		}
		// A holder that has released the key is not in use, whatever it says.
		first.release()
		await.Until(t, "the next polite request is granted", b.acquireAs(t, "profile/ada", true).granted.Load)
	})
}

func TestPoliteRequestWaitsForALastCommit(t *testing.T) {
	onOneNodeAndTwo(t, func(t *testing.T, a, b testNode) {
		first := a.granted(t, "profile/ada")
		polite := b.waitsBehind(t, first, "profile/ada")
		must(t, a.Store().Commit(t.Context(), put("profile/ada", "hat", 0)))
		first.release()
		await.Until(t, "the polite request is granted", polite.granted.Load)
		if first.wanted.Load() || polite.lost.Load() {
			t.Error("the polite request did not just wait")
		}
		holds(t, b.Store(), "profile/ada", "hat")
	})
}

func TestPoliteRequestIsRefusedWhenTheKeyGoesToAHolderInUse(t *testing.T) {
	onOneNodeAndTwo(t, func(t *testing.T, a, b testNode) {
		first, next := a.granted(t, "profile/ada"), a.acquire(t, "profile/ada")
		polite := b.waitsBehind(t, first, "profile/ada")
		next.inUse.Store(true)
		if a.Node == b.Node {
			first.release()
		}
		await.Until(t, "the polite request is refused", polite.refused.Load)
		first.release()
		await.Until(t, "the key has gone to the one in use", next.granted.Load)
		if next.wanted.Load() || polite.granted.Load() {
			t.Error("the polite request disturbed the next holder")
		}
	})
}

func TestPoliteRequestHoldsUpNoRequestBehindIt(t *testing.T) {
	onOneNodeAndTwo(t, func(t *testing.T, a, b testNode) {
		first := a.granted(t, "profile/ada")
		polite := b.waitsBehind(t, first, "profile/ada")
		last := b.acquire(t, "profile/ada")
		await.Until(t, "the holder hears that it is wanted", first.wanted.Load)
		first.release()
		await.Until(t, "so does the polite one, in its turn", polite.wanted.Load)
		polite.release()
		await.Until(t, "the last request is granted", last.granted.Load)
	})
}

func TestPoliteRequestWaitsOutTheLeaseOfANodeThatIsCutOff(t *testing.T) {
	t.Parallel()
	url, wire := natstest.Start(t), new(cable)
	a, b := join(t, url, "a", shortLease, wire.carry), join(t, url, "b")
	a.granted(t, "profile/ada").inUse.Store(true)
	old := a.latest()
	wire.pull(true)
	await.Until(t, "the polite request is granted", b.acquireAs(t, "profile/ada", true).granted.Load)
	if old.valid() {
		t.Error("two nodes have the profile")
	}
	wire.pull(false)
	await.Until(t, "the node is back", a.Live)
}
