package load

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"
)

const (
	// MaxDuration bounds one run.
	MaxDuration = 24 * time.Hour
	// maxSettling is how long clients get to find their timing before they are measured.
	maxSettling = 2 * time.Second
)

// Run joins a fleet, lets it settle, and measures it for a time, writing a line of progress each second. It reports
// early if ctx ends or every client has closed.
func Run(ctx context.Context, o Options, duration time.Duration, progress io.Writer) (Report, error) {
	if duration <= 0 || duration > MaxDuration {
		return Report{}, fmt.Errorf("a duration of %v is not above 0 and at most %v", duration, MaxDuration)
	}
	shown := time.Now()
	fleet, err := Join(ctx, o, func(joined int) {
		if time.Since(shown) >= time.Second {
			shown = time.Now()
			fmt.Fprintf(progress, "joining: %d of %d\n", joined, o.Clients)
		}
	})
	if err != nil {
		return Report{}, err
	}
	defer fleet.Close()
	fmt.Fprintf(progress, "joined: %d of %d\n", len(fleet.bots), o.Clients)
	sleep(ctx, min(duration/2, maxSettling))

	first := fleet.Read()
	start := time.Now()
	last := first
	for ctx.Err() == nil && time.Since(start) < duration && slices.ContainsFunc(last, func(r Reading) bool { return r.Err == nil }) {
		sleep(ctx, min(time.Second, duration-time.Since(start)))
		now := fleet.Read()
		r := fleet.Report(o.Clients, last, now)
		fmt.Fprintf(progress, "%4.0f s: %d playing, %.1f snapshots a second, %.2f%% bad frames, %.2f%% late inputs\n",
			time.Since(start).Seconds(), r.Joined-r.Closed, r.SnapshotsPerSecond, 100*r.BadFrames, 100*r.LateInputs)
		last = now
	}
	return fleet.Report(o.Clients, first, last), nil
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
