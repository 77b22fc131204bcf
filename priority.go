package tactus

import "time"

// SetWeight says how much this kind's entities matter in a zone, when a snapshot has no room for all that has changed.
// The default is 1, and one with a weight of 2 counts as if it were half as far away. It panics unless the weight is a
// positive number.
func (k *Kind[T]) SetWeight(z *Zone, weight float64) { z.core().SetKindWeight(k.core, weight) }

// SetWeightOf is [Kind.SetWeight] for one entity. It multiplies the kind's weight. For an entity that is gone it does nothing.
func (k *Kind[T]) SetWeightOf(z *Zone, id ID, weight float64) { z.core().SetWeight(k.core, id, weight) }

// BytesSent returns how much a zone has sent of this kind's entities, to all its players.
func (k *Kind[T]) BytesSent(z *Zone) uint64 { return z.core().KindBytes(k.core) }

// SetBytesPerSecond gives the player a budget in place of [Settings.BytesPerSecond]. Zero or less goes back to that.
// [Player.Stats] says what the player is getting.
func (p *Player) SetBytesPerSecond(n int) { p.core().SetBytesPerSecond(n) }

// Age returns for how long a client has been drawing an entity from its last sample, while that waits for room in a
// snapshot. It is zero for one that is fresh or at rest, and not ok for one that the view does not have.
func (k *Kind[T]) Age(r *Replica, id ID) (age time.Duration, ok bool) {
	return r.core().Age(k.core, id)
}

// Loaded returns the share of the entities in view that have arrived, from 0 to 1. A large world comes nearest first,
// and play starts before it is all there.
func (r *Replica) Loaded() float64 { return r.core().Loaded() }

// OnLoaded adds a callback for the first frame of each session whose view is complete.
func (r *Replica) OnLoaded(f func()) (remove func()) { return r.core().OnLoaded(f) }
