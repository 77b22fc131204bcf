package snapshot

import (
	"cmp"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A sampleLog has the samples that one snapshot gave of one table. Once the client has decoded it, each is swapped for
// the sample that it replaced, so the logs of the last moments lead back to what the client drew then.
type sampleLog struct {
	snapshot clock.SnapshotID
	tick     clock.Tick
	whole    bool
	// decoded is what a receipt has said of it.
	decoded bool
	// blank is what each of its samples starts as.
	blank   loggedSample
	samples []loggedSample
	values  values
}

type loggedSample struct {
	sample
	slot int32
	// rightAt is, for a sample that has been replaced, the last tick at which the client took it to be right.
	rightAt clock.Tick
}

// sampleLogs are those of one table.
type sampleLogs struct {
	// A log is in flight, then covered by a receipt, and then, if it was decoded, kept. Each has the oldest first.
	inFlight, covered, kept order.Queue[*sampleLog]
	// keepFrom is the oldest tick that a rewind can reach.
	keepFrom clock.Tick
	spare    []*sampleLog
}

// begin adds an empty log to those in flight.
func (all *sampleLogs) begin(layout *state.Layout, sent *sentState, serial uint64, whole bool) *sampleLog {
	var log *sampleLog
	if n := len(all.spare); n > 0 {
		log = all.spare[n-1]
		all.spare = all.spare[:n-1]
	} else {
		log = &sampleLog{values: newValues(layout)}
	}
	log.snapshot = sent.id
	log.tick = sent.tick
	log.whole = whole
	log.blank.sample = sample{tick: sent.tick, serial: serial, snapshot: sent.id, exists: true, inWhole: whole}
	all.inFlight.Push(log)
	return log
}

// cover notes whether the client has decoded the oldest snapshot in flight.
func (all *sampleLogs) cover(decoded bool, keepFrom clock.Tick) {
	log := all.inFlight.Pop()
	log.decoded = decoded
	all.covered.Push(log)
	all.keepFrom = max(all.keepFrom, keepFrom)
}

func (all *sampleLogs) recycle(log *sampleLog) {
	log.samples = log.samples[:0]
	log.values.reset()
	all.spare = append(all.spare, log)
}

// keep adds a log that the client has decoded, and lets go of those that no rewind needs.
func (all *sampleLogs) keep(log *sampleLog) {
	for all.kept.Len() > 0 && all.kept.Items()[0].tick.Add(state.MaxFade) < all.keepFrom {
		all.recycle(all.kept.Pop())
	}
	all.kept.Push(log)
}

// replacedBy points dst at the sample that a decoded one has replaced, and describes it. It returns nil if there was
// none, or if it is no longer kept.
func (all *sampleLogs) replacedBy(dst *state.Sample, s *sample) *loggedSample {
	logs := all.kept.Items()
	i, found := slices.BinarySearchFunc(logs, s.snapshot, func(log *sampleLog, id clock.SnapshotID) int { return cmp.Compare(log.snapshot, id) })
	if !found || !logs[i].samples[s.index].exists {
		return nil
	}
	older := &logs[i].samples[s.index]
	logs[i].values.load(dst, s.index, &older.sample)
	return older
}
