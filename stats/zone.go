package stats

import "time"

// Zone is what has happened in one run of one zone.
type Zone struct {
	// Players includes those whose connection has dropped and who may still return. Connected does not.
	Players, Connected, Entities int

	// Ticks were run. DroppedTicks were passed over, because the zone had fallen too far behind.
	Ticks, DroppedTicks uint64
	// StateErrors counts fields that could not be sent, such as a NaN or a slice over its bound.
	StateErrors uint64

	// Joins were accepted and RefusedJoins were not. Resumes went on with a session; RefusedResumes gave a secret
	// that was unknown or too old, and were taken as a new join.
	Joins, RefusedJoins, Resumes, RefusedResumes uint64
	// Drops counts lost connections. Among them are those that timed out, were too slow to take what they were
	// sent, sent something malformed, or went over a limit.
	Drops, Timeouts, SlowClients, MalformedPackets, OverLimit uint64
	// ForeignPackets belonged to another run of the zone.
	ForeignPackets uint64

	// Snapshots were sent: some split over datagrams, and some, larger still, on the stream.
	Snapshots, SplitSnapshots, StreamedSnapshots uint64
	// CongestedSkips and BudgetSkips count snapshots that were left out for a busy link, and for the byte budget.
	CongestedSkips, BudgetSkips uint64
	// Repairs counts snapshots whose events were resent, and FullSyncs the times that this was no longer possible.
	Heartbeats, Repairs, FullSyncs, OvertakenReceipts uint64
	// RepeatedRepairs were asked for again, which is normal while the first is on its way, and were not resent.
	RepeatedRepairs uint64

	// Inputs ran, LateInputs of them after their tick. ExpiredInputs came too late to run, and FilledTicks were
	// stepped with the neutral input.
	Inputs, LateInputs, ExpiredInputs, FilledTicks uint64
	// StaleInputs and DuplicateInputs are repeats, which are normal. FarInputs were beyond the input window.
	StaleInputs, DuplicateInputs, FarInputs uint64
	// ClampedInputs had a field outside its range, and RefusedInputs a NaN or an infinity.
	ClampedInputs, RefusedInputs uint64
	// ClampedRewinds claimed a view that was too old, and RefusedViews one that was never sent.
	ClampedRewinds, RefusedViews uint64

	// Messages and Requests reached the game. StaleMessages were overtaken by a newer one, and DuplicateMessages
	// were repeated after a reconnect. RefusedStamps lay too far in the future.
	Messages, Requests, StaleMessages, DuplicateMessages, RefusedStamps uint64
	// CongestedMessages were unreliable, or an intent's first copy, and were left out for a busy link.
	CongestedMessages uint64
	// RefusedMessages were not sent, and their sending returned an error, because the client had too many unacknowledged.
	RefusedMessages uint64
	// LimitedMessages and LimitedPings were dropped for coming too fast.
	LimitedMessages, LimitedPings uint64

	// Saves are commits that became durable. FailedSaves are writes that failed and were to be repeated.
	// AbandonedSaves is 1 if the zone ended unsaved because another owner had its keys, or time ran out.
	// FailedLoads counts the world and the profiles that could not be read or did not load.
	Saves, FailedSaves, AbandonedSaves, FailedLoads uint64
	// LateProfileUses counts the times that the game fetched or changed a profile after its player had left.
	LateProfileUses uint64

	BytesIn, BytesOut, PacketsIn, PacketsOut uint64
}

// Player is what the server has measured of one player's link.
type Player struct {
	// RTT runs from sending a snapshot to its receipt, which may wait up to a tick for an input to ride with.
	// Jitter is its mean deviation.
	RTT, Jitter time.Duration
	// InputEarliness is how long before their tick inputs have lately arrived.
	InputEarliness time.Duration
	// ClockOffset is network time less the client's own clock, as the client claims it.
	ClockOffset time.Duration
}
