// Package cluster runs one game on many machines, with NATS JetStream to hold who runs what, and the saves. Game
// packets never pass through NATS, and the game's code does not change.
//
// Each process calls [Join], and gives the [Node] to its server as [server.Options.Cluster]. A client may then dial
// any of them. [Join] refuses NATS servers that could lose a commit; docs/cluster.md has their settings.
//
// # How it stays safe
//
// A node has one lease, and all that it owns names that lease. The node renews it by a conditional write, and stops
// its zones when it has not succeeded for nearly the lease's length. Another node ends the lease by a conditional
// write too, once it has seen no renewal for the whole length. Each times this on its own monotonic clock.
//
// Clocks can stop, so saves do not depend on them. Whoever takes anything over from an ended lease first fences that
// lease out of the store, and only then loads.
package cluster
