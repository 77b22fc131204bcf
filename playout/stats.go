package playout

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// Stats are the readings of a [Clock] at its last frame.
type Stats struct {
	// RenderTime is the moment that the last frame drew.
	RenderTime clock.NetworkTime
	// LocalRenderTime is where the clock would be had it followed the local clock, unadjusted, since the last reset.
	LocalRenderTime clock.NetworkTime
	// Adjustment is RenderTime less LocalRenderTime.
	Adjustment time.Duration
	// Delay is how far the clock runs behind the usual arrival of a snapshot.
	Delay time.Duration
	// Interpolating is false before the first frame, and while the clock waits for data.
	Interpolating bool
	// Waits counts the times that the clock ran out of data, so that the view had to extrapolate.
	Waits                  uint64
	LongestWait, TotalWait time.Duration
	// Resets counts the times that the clock went to its target at once, by a jump or a hold.
	Resets uint64
	// OutOfSync is the number of snapshots in a row that arrived over 40 ms from when they were expected.
	OutOfSync int
	// Frames counts all frames, and BadFrames those that ran at under 0.85 or over 1.15 of real time.
	Frames, BadFrames uint64
	// FrameTime is the time between the last two frames.
	FrameTime time.Duration
	// FPS is the frame rate over the last 10 frames. Until that many were seen, FPSReady is false.
	FPS      float64
	FPSReady bool
	// Stutters counts the frames that took longer than two display steps.
	Stutters uint64
}

// Stats returns the clock's readings.
func (c *Clock) Stats() Stats {
	s := c.stats
	s.Frames = c.display.frames
	s.Stutters = c.display.stutters
	s.OutOfSync = c.outOfSync
	s.FrameTime = nanos[time.Duration](c.display.lastStep)
	s.FPS = c.display.fps()
	s.FPSReady = s.Frames > fpsWindow
	s.LongestWait = nanos[time.Duration](c.longestWait)
	s.TotalWait = nanos[time.Duration](c.totalWait)
	if s.Frames > 0 {
		s.LocalRenderTime = nanos[clock.NetworkTime](c.display.now - c.delayAtReset)
		s.Adjustment = s.RenderTime.Sub(s.LocalRenderTime)
		s.Delay = nanos[time.Duration](c.display.now - c.render - c.meanTransit)
		s.Interpolating = c.starvedFor == 0
	}
	return s
}
