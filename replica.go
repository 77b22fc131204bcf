package tactus

import (
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/stats"
)

// A Replica is a client's copy of a zone. Package client and package netsim each hand one to the game, once a frame.
// It stays the same through reconnects and moves between zones, and so do its callbacks.
//
// Callbacks run in a frame, or when the driver dispatches between frames, and never while a packet is being read. Those
// for one thing run in the order added. One that is added during a delivery first hears the next.
//
// Each method that adds a callback returns a function that removes it. That may be called more than once, from inside a
// callback, and from any goroutine. A removed callback is not called again, even for the delivery under way.
type Replica struct{ inner replica.Replica }

func (r *Replica) core() *replica.Replica { return &r.inner }

// A Status is where a client stands with its server.
type Status string

// The statuses.
const (
	Connecting   Status = "connecting"
	Playing      Status = "playing"
	Queued       Status = "queued"       // it waits in a [Queue]
	Browsing     Status = "browsing"     // it follows the list of rooms
	Reconnecting Status = "reconnecting" // or on its way to another zone
	Closed       Status = "closed"
)

// Status returns where the client stands.
func (r *Replica) Status() Status { return Status(r.core().Status()) }

// Err returns nil until the client has closed, and then a *[CloseError].
func (r *Replica) Err() error {
	if why := r.core().Ended(); why != nil {
		return &CloseError{Code: why.Code, Reason: why.Reason}
	}
	return nil
}

// Zone returns the name or room code of the client's zone.
func (r *Replica) Zone() string { return r.core().Zone() }

// PlayerID returns the [Player.ID] that the client has in its zone.
func (r *Replica) PlayerID() uint64 { return r.core().PlayerID() }

// Entity returns the entity that the player controls, or zero. [Kind.ViewOf] has it.
func (r *Replica) Entity() ID { return r.core().Controlled() }

// OnInput adds a callback that runs in each frame, just before inputs are sampled. It is the place to read the keys and
// call [Input.Set]. The view is still the last frame's, which is what the player has seen. It does not run before the
// client has joined, or once it has closed.
func (r *Replica) OnInput(f func()) (remove func()) { return r.core().OnInput(f) }

// OnStatus adds a callback for each change of status. Unless the client closed by its own choice, [Closed] comes after
// the last events, and the view then holds the server's last state for good.
func (r *Replica) OnStatus(f func(Status)) (remove func()) {
	return r.core().OnStatus(func(s replica.Status) { f(Status(s)) })
}

// OnEnter adds a callback for each new session: the first, one in another zone, or a new one in the same zone. All IDs
// and times of the one before have lost their meaning.
func (r *Replica) OnEnter(f func()) (remove func()) { return r.core().OnEnter(f) }

// OnMissed adds a callback for when events or messages may have been lost for good, as after a long absence. That
// includes the client's own reliable messages, if it moves or closes before they are acknowledged. State is never lost.
func (r *Replica) OnMissed(f func()) (remove func()) { return r.core().OnMissed(f) }

// OnOutdated adds a callback for when the server turns out to have other steps than this client was built with. The
// client plays on without prediction. A callback that is added later is called too. See [Game.SetStepsHash].
func (r *Replica) OnOutdated(f func()) (remove func()) { return r.core().OnOutdated(f) }

// OnSnapshot adds a callback for each snapshot, in order, as the render clock reaches it.
func (r *Replica) OnSnapshot(f func(stats.Snapshot)) (remove func()) { return r.core().OnSnapshot(f) }

// OnArrival adds a callback for each snapshot in the order of arrival, without waiting for the render clock. Its
// ArrivedAt says when it came. While the game runs no frames, at most 1,024 of these calls wait, and later ones are left out.
func (r *Replica) OnArrival(f func(stats.Snapshot)) (remove func()) { return r.core().OnArrival(f) }

// Now returns the client's own clock at this frame.
func (r *Replica) Now() clock.Instant { return r.core().Now() }

// Synchronised reports whether a round trip has put a bound on the error of [Replica.ServerTime].
func (r *Replica) Synchronised() bool { return r.core().Synchronised() }

// ServerTime returns the estimate of network time now. It is not ok before the first snapshot.
func (r *Replica) ServerTime() (t clock.NetworkTime, ok bool) { return r.core().ServerTimeAt(r.Now()) }

// RenderTime returns the moment that this frame draws. It is not ok before the first snapshot.
func (r *Replica) RenderTime() (t clock.NetworkTime, ok bool) { return r.core().RenderTime() }

// PredictedTime returns the moment that this frame's prediction has reached. Count down with it to a time that a step
// compares with [Step.Now], and the count ends as the step acts. While nothing is predicted it is [Replica.RenderTime].
func (r *Replica) PredictedTime() (t clock.NetworkTime, ok bool) { return r.core().PredictedTime() }

// Wall returns the server's UTC now, for the time left of a long cooldown. The client's own calendar plays no part.
func (r *Replica) Wall() (w clock.WallMillis, ok bool) { return r.core().Wall() }

// TimeOf returns the network time of a tick, by the schedule that the server sent. It is not ok for a tick from before
// the last two changes of rate, so store a time, and not a tick, for anything that lasts.
func (r *Replica) TimeOf(tick clock.Tick) (t clock.NetworkTime, ok bool) {
	schedule, ok := r.core().Schedule()
	if !ok || !schedule.Covers(tick) {
		return 0, false
	}
	return schedule.TimeOf(tick), true
}

// Since returns how long ago a tick was on the server. For one to come, that is minus the time until it. It is not
// ok where [Replica.TimeOf] is not.
func (r *Replica) Since(tick clock.Tick) (d time.Duration, ok bool) {
	return r.since(tick, r.ServerTime)
}

// SinceDrawn returns how long ago the render clock passed a tick: [Replica.Since], less the view delay.
func (r *Replica) SinceDrawn(tick clock.Tick) (d time.Duration, ok bool) {
	return r.since(tick, r.RenderTime)
}

func (r *Replica) since(tick clock.Tick, read func() (clock.NetworkTime, bool)) (time.Duration, bool) {
	now, ok := read()
	then, known := r.TimeOf(tick)
	if !ok || !known {
		return 0, false
	}
	return now.Sub(then), true
}

// ResetView sends the render clock to where it should be, at the next frame.
func (r *Replica) ResetView() { r.core().ResetView() }

// SetPrediction switches prediction off, or on again. Without it the player's own entity, and the members of the
// world step, are drawn like the rest.
func (r *Replica) SetPrediction(on bool) { r.core().SetPrediction(on) }

// SetInterpolation switches interpolation off, or on again. Without it each snapshot is drawn as it arrives.
func (r *Replica) SetInterpolation(on bool) { r.core().SetInterpolation(on) }

// Stats returns the client's readings.
func (r *Replica) Stats() stats.Client { return r.core().Stats() }

func (r *Replica) shared(k *game.Kind) unsafe.Pointer { return r.core().Shared(k) }
