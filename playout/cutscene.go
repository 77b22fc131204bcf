package playout

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// A Cutscene is something that all players watch in step. Put one in replicated state, and every client, a late
// joiner too, derives the same playhead from it.
type Cutscene struct {
	// SequenceID names the run, so that a client can tell a replay from the same showing. Zero means none.
	SequenceID uint32
	// StartedAt may lie in the future, which gives a shared countdown.
	StartedAt clock.NetworkTime
}

// Playhead returns how far the cutscene has run at now, which is negative during a countdown. It is not ok if there
// is no cutscene.
func (c Cutscene) Playhead(now clock.NetworkTime) (elapsed time.Duration, ok bool) {
	if c.SequenceID == 0 {
		return 0, false
	}
	return now.Sub(c.StartedAt), true
}
