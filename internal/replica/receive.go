package replica

import (
	"errors"
	"fmt"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// Receive handles an envelope that has just arrived on a connection. One that the replica has let go of is ignored.
// It keeps none of the bytes, and runs no callback of the game.
func (r *Replica) Receive(now clock.Instant, conn protocol.Conn, b []byte) {
	r.advanceClock(now)
	if conn == nil || conn != r.socket.conn {
		return
	}
	r.counters.PacketsIn++
	r.counters.BytesIn += uint64(len(b))
	if err := r.receiveEnvelope(b, false); err != nil {
		r.end(protocol.Final(protocol.CodeMalformed, "from the server: %v", err))
		return
	}
	// A hidden tab's timers may fire once a minute, but its packets still arrive.
	r.Poll(now)
}

func (r *Replica) receiveEnvelope(b []byte, reassembled bool) error {
	in, err := r.socket.decode(b)
	if err != nil {
		return err
	}
	if in.HasWelcome {
		err = r.receiveWelcome(in.Epoch, &in.Welcome)
		if err != nil || r.ended != nil {
			return err
		}
	}
	welcomed := r.socket.welcomed
	switch {
	case welcomed && in.Epoch == r.session.epoch:
		if err := r.receiveInSession(in, len(b)); err != nil {
			return err
		}
		r.taps.received(in)
	case welcomed && in.Epoch != 0:
		r.counters.ForeignPackets++
		return nil
	case !welcomed && len(b) == 0:
		// An empty envelope says that the server has the hello, and that its answer may take a while.
		r.socket.fallback.answered()
	}
	r.socket.heardAt = r.now
	switch {
	case in.HasGoodbye:
		r.receiveGoodbye(in.Goodbye)
	case in.HasRedirect:
		r.receiveRedirect(&in.Redirect)
	case in.HasFragment && reassembled:
		return errors.New("a fragment inside fragments")
	case in.HasFragment && welcomed:
		return r.receiveFragment(&in.Fragment)
	}
	return nil
}

func (r *Replica) receiveFragment(f *wire.Fragment) error {
	whole, err := r.session.assembler.Add(f.SnapshotID, f.Index, f.Count, f.Data)
	if whole == nil {
		return err
	}
	return r.receiveEnvelope(whole, true)
}

// receiveInSession handles the parts of an envelope that belong to the current session.
func (r *Replica) receiveInSession(in *wire.ServerEnvelope, size int) error {
	s := r.session
	for i := range in.Pongs {
		r.socket.fallback.ponged()
		s.clock.pong(r.now, &in.Pongs[i])
	}
	if in.HasStateSnapshot {
		if err := r.receiveSnapshot(&in.StateSnapshot, size); err != nil {
			return fmt.Errorf("snapshot %d: %w", in.StateSnapshot.SnapshotID, err)
		}
	}
	if in.HasPart {
		if err := s.receivePart(r.now, &in.Part); err != nil {
			return err
		}
		// A client that is still loading after a reconnect is not failing to reconnect.
		r.dialer.since = r.now
	}
	if in.HasRoomList {
		if err := r.receiveRoomList(&in.RoomList); err != nil {
			return err
		}
	}
	if in.HasQueueStatus {
		r.receiveQueueStatus(in.QueueStatus)
	}
	if in.HasHeartbeat {
		if err := s.receiveHeartbeat(r.now, &in.Heartbeat); err != nil {
			return fmt.Errorf("heartbeat: %w", err)
		}
	}
	repairs := in.Repair.Snapshots
	for i := range repairs {
		if err := s.receiveRepair(r.now, &repairs[i], size/len(repairs)); err != nil {
			return fmt.Errorf("repair of snapshot %d: %w", repairs[i].SnapshotID, err)
		}
	}
	return r.receiveMessages(in)
}

func (r *Replica) receiveSnapshot(in *wire.Snapshot, size int) error {
	arrived, err := r.session.receiveSnapshot(r.now, in, size)
	if err != nil {
		return err
	}
	if r.session.isService {
		return nil
	}
	if arrived.accepted && r.session.decoder.hasSharedStates() {
		r.setStatus(StatusPlaying)
	}
	if arrived.logged {
		r.callbacks.queueArrival(arrived.info)
	}
	return nil
}
