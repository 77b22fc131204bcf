package replica

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/playout"
)

// Receive handles an envelope that has just arrived on a connection. One that the replica has let go of is ignored.
func (r *Replica) Receive(now clock.Instant, conn protocol.Conn, b []byte) {
	r.now = max(r.now, now)
	if conn != r.conn || conn == nil {
		return
	}
	r.stats.PacketsIn++
	r.stats.BytesIn += uint64(len(b))
	if err := r.receive(b, false); err != nil {
		r.end(protocol.Final(protocol.CodeMalformed, "from the server: %v", err))
		return
	}
	// A hidden tab's timers may fire once a minute, but its packets still arrive.
	r.Poll(now)
}

func (r *Replica) receive(b []byte, assembled bool) error {
	in := &r.in
	if err := in.Unmarshal(b); err != nil {
		return err
	}
	if in.HasWelcome {
		if err := r.receiveWelcome(in.Epoch, &in.Welcome); err != nil || r.ended != nil {
			return err
		}
	}
	switch {
	case r.welcomed && in.Epoch == r.world.epoch:
		if err := r.world.receive(in, len(b)); err != nil {
			return err
		}
		r.tapReceived()
	case r.welcomed && in.Epoch != 0:
		r.stats.ForeignPackets++
		return nil
	case !r.welcomed && len(b) == 0:
		// The server has the hello, and its answer may take a while.
		r.watchdog.answered()
	}
	r.heardAt = r.now
	switch {
	case in.HasGoodbye:
		r.receiveGoodbye(in.Goodbye)
	case in.HasRedirect:
		r.receiveRedirect(&in.Redirect)
	case in.HasFragment && assembled:
		return errors.New("a fragment inside fragments")
	case in.HasFragment && r.welcomed:
		f := &in.Fragment
		whole, err := r.world.assembler.Add(f.SnapshotID, f.Index, f.Count, f.Data)
		if whole == nil {
			return err
		}
		return r.receive(whole, true)
	}
	return nil
}

func (w *mirror) receive(in *wire.ServerEnvelope, size int) error {
	for i := range in.Pongs {
		w.receivePong(&in.Pongs[i])
	}
	if in.HasStateSnapshot {
		if err := w.receiveSnapshot(&in.StateSnapshot, size); err != nil {
			return fmt.Errorf("snapshot %d: %w", in.StateSnapshot.SnapshotID, err)
		}
	}
	if in.HasHeartbeat {
		if err := w.receiveHeartbeat(&in.Heartbeat); err != nil {
			return fmt.Errorf("heartbeat: %w", err)
		}
	}
	for i := range in.Repair.Snapshots {
		s := &in.Repair.Snapshots[i]
		if _, err := w.log(s, w.describe(s, size/len(in.Repair.Snapshots), nil, true)); err != nil {
			return fmt.Errorf("repair of snapshot %d: %w", s.SnapshotID, err)
		}
	}
	return w.r.receiveMail(in)
}

func timeOf(a *wire.Anchor) clock.NetworkTime { return wire.JoinTime(a.NetworkTimeMs, a.NetworkTimeNs) }

// anchor takes in the tick of a live snapshot or heartbeat, and reports whether it is the newest yet.
func (w *mirror) anchor(a *wire.Anchor) (bool, error) {
	if a.HasSchedule {
		schedule, err := a.Schedule.Clock()
		if err != nil {
			return false, err
		}
		w.setSchedule(schedule)
	}
	if a.ServerTickID <= w.anchored {
		return false, nil
	}
	w.r.stats.ServerLag = protocol.FromMillis(a.ServerLagMs)
	w.anchored = a.ServerTickID
	if a.HasServerTime {
		w.wall, w.wallAt = a.ServerTime.Millis(), wire.JoinTime(a.NetworkTimeMs, 0)
	}
	w.estimator.Anchor(timeOf(a).Add(w.r.stats.ServerLag), w.r.now)
	return true, nil
}

func (w *mirror) receiveHeartbeat(h *wire.Heartbeat) error {
	newest, err := w.anchor(&h.Anchor)
	w.receiveReport(&h.Inputs)
	if newest && h.QuietSinceTick != 0 && w.newest.tick >= h.QuietSinceTick && w.decoded.Len() > 0 {
		// The state is as it was, so this heartbeat is as good as a snapshot for prediction.
		w.clock.Heartbeat(timeOf(&h.Anchor), w.r.now)
		w.rebase(w.newest, h.Anchor.ServerTickID, &h.Inputs)
		w.quietAck = h.Inputs.AcknowledgedSequence
	}
	return err
}

func (w *mirror) receiveSnapshot(s *wire.Snapshot, size int) error {
	if s.SnapshotID == 0 {
		return w.receiveBootstrap(s)
	}
	if _, err := w.anchor(&s.Anchor); err != nil {
		return err
	}
	var fresh *sample
	if s.SnapshotID > w.newest.id && s.Anchor.ServerTickID > w.newest.tick {
		decoded, ok, err := w.decode(s)
		if !ok {
			return err
		}
		fresh = &decoded
	}
	info := w.describe(s, size, fresh, false)
	staged, err := w.log(s, info)
	if err != nil {
		return err
	}
	if staged {
		w.receiveReport(&s.Inputs)
	}
	if fresh != nil {
		w.accept(*fresh, s)
	} else if staged {
		w.r.stats.LateSnapshots++
	}
	if staged {
		for _, f := range w.r.onArrival {
			f(info)
		}
	}
	return nil
}

// receiveBootstrap drops a bootstrap that comes after any other state.
func (w *mirror) receiveBootstrap(s *wire.Snapshot) error {
	if w.newest.viewed != nil {
		w.r.stats.DuplicateSnapshots++
		return nil
	}
	decoded, ok, err := w.decode(s)
	if ok {
		decoded.tick = 0
		decoded.time = 0
		w.accept(decoded, s)
	}
	return err
}

// decode is not ok, and has no error, if the baseline is not held: the snapshot then counts as lost.
func (w *mirror) decode(s *wire.Snapshot) (out sample, ok bool, err error) {
	base := sample{viewed: w.viewedPool.Empty(), owned: w.ownedPool.Empty()}
	if s.BaselineAge != 0 {
		id := s.SnapshotID - clock.SnapshotID(s.BaselineAge)
		i, held := slices.BinarySearchFunc(w.decoded.Items(), id, func(d sample, id clock.SnapshotID) int { return cmp.Compare(d.id, id) })
		if !held {
			return out, false, nil
		}
		// The server's baseline never goes back.
		for range i {
			w.decoded.Pop().release()
		}
		base = w.decoded.Items()[0]
	}
	out = sample{
		id: s.SnapshotID, tick: s.Anchor.ServerTickID, time: timeOf(&s.Anchor), still: s.Still,
		entered: append([]uint64(nil), s.Entered...), left: append([]uint64(nil), s.Left...),
	}
	slices.Sort(out.entered)
	slices.Sort(out.left)
	out.viewed, err = state.ReadDelta(s.Entities, base.viewed)
	if err == nil {
		out.owned, err = state.ReadDelta(s.Owned, base.owned)
	}
	return out, err == nil, err
}

// accept makes a decoded snapshot the newest state, for baselines, the view and prediction alike.
func (w *mirror) accept(next sample, s *wire.Snapshot) {
	w.decoded.Push(next)
	if items := w.decoded.Items(); len(items) > w.baselineWindow+2 {
		// The oldest is the baseline in use, so the one after it goes.
		items[0], items[1] = items[1], items[0]
		w.decoded.Pop().release()
	}
	if next.tick != 0 {
		arrival := playout.Arrival{Time: next.time, At: w.r.now, Interval: w.schedule.IntervalAt(next.tick), Still: next.still}
		last := w.newest
		if until := s.UnchangedUntilTick; last.still && until > last.tick && until < next.tick {
			last.tick, last.time, last.entered, last.left = until, w.schedule.TimeOf(until), nil, nil
			arrival.UnchangedUntil = last.time
			w.enqueue(last)
		}
		if last.tick != 0 {
			arrival.Skipped = int(max(0, min(next.tick.Sub(last.tick)-int64(next.id-last.id), 1<<20)))
		}
		w.clock.Arrive(arrival)
	}
	w.enqueue(next)
	w.rebase(next, next.tick, &s.Inputs)
	w.newest = next
	w.receiptAt = min(w.receiptAt, w.r.now)
	w.r.setStatus(StatusPlaying)
}
