package stats

import "time"

// Zone is what has happened in one run of one zone. Each uint64 is a counter, and each int says how many there are now.
// A field's tag explains it, and is the help text of its metric.
type Zone struct {
	Players    int `help:"Players in a zone, including those whose connection has dropped and who may still return."`
	Connected  int `help:"Players who have a connection."`
	Spectators int `help:"Clients that watch a zone, and have no seat in it."`
	Queued     int `help:"Players who wait in a queue."`
	Browsing   int `help:"Clients that follow the list of rooms."`
	Entities   int `help:"Entities that exist in a zone."`

	Ticks        uint64 `help:"Ticks that were run."`
	DroppedTicks uint64 `help:"Ticks that were passed over because the zone had fallen too far behind."`
	StateErrors  uint64 `help:"Fields that could not be sent, such as a NaN or a slice over its bound."`

	Joins            uint64 `help:"Joins that a zone accepted."`
	RefusedJoins     uint64 `help:"Joins that a zone refused."`
	FailedMoves      uint64 `help:"Players who stayed in a zone, or came back to it, because another did not take them."`
	ExpiredSeats     uint64 `help:"Seats that were held for a player who did not come in time."`
	Resumes          uint64 `help:"Connections that went on with an existing session."`
	RefusedResumes   uint64 `help:"Resumes whose secret was unknown or too old, and that were taken as a new join."`
	Drops            uint64 `help:"Connections that players lost, for any cause."`
	Timeouts         uint64 `help:"Connections dropped because the client was silent for too long."`
	SlowClients      uint64 `help:"Connections dropped because the client was too slow to take what it was sent."`
	MalformedPackets uint64 `help:"Connections dropped because the client sent a malformed packet."`
	OverLimit        uint64 `help:"Connections dropped because the client went over a limit."`
	ForeignPackets   uint64 `help:"Packets ignored because they belonged to another run of the zone."`

	Snapshots         uint64 `help:"Snapshots sent to clients."`
	SplitSnapshots    uint64 `help:"Snapshots that were split over several datagrams."`
	StreamedSnapshots uint64 `help:"Snapshots too large to split, which took the reliable stream."`
	PartialSnapshots  uint64 `help:"Snapshots that had no room for everything that had changed in their view."`
	DeferredEntities  uint64 `help:"Entities that waited for a later snapshot, counted once for each snapshot that left them out."`
	DeferredTicks     uint64 `help:"How many ticks those entities had waited by then, in all. Over the deferred entities, it is their mean age."`
	CongestedSkips    uint64 `help:"Snapshots left out because the client's link was busy."`
	BudgetSkips       uint64 `help:"Snapshots left out to keep within the byte budget."`
	Heartbeats        uint64 `help:"Heartbeats sent to clients that had no snapshot to get."`
	Repairs           uint64 `help:"Lost snapshots whose events were sent again."`
	FullSyncs         uint64 `help:"Times that a client was told that its lost events could no longer be resent."`
	CrossingOverflows uint64 `help:"Snapshots that named as many entities entering or leaving the view as one can."`
	OvertakenReceipts uint64 `help:"Receipts (acknowledgements of snapshots) that arrived after a newer one."`
	RepeatedRepairs   uint64 `help:"Requests for a repair that was already on its way, which are normal and are not answered."`

	Inputs          uint64 `help:"Inputs that were run."`
	LateInputs      uint64 `help:"Inputs that were run after their tick."`
	ExpiredInputs   uint64 `help:"Inputs that came too late to be run."`
	FilledTicks     uint64 `help:"Steps of a player that used the neutral input because none had come."`
	StaleInputs     uint64 `help:"Repeats of an input that was already dealt with, which are normal."`
	DuplicateInputs uint64 `help:"Repeats of an input that was still queued, which are normal."`
	FarInputs       uint64 `help:"Inputs ignored because they were beyond the input window."`
	ClampedInputs   uint64 `help:"Inputs that had a field outside its range, which was clamped."`
	RefusedInputs   uint64 `help:"Inputs refused because they held a NaN or an infinity."`
	ClampedRewinds  uint64 `help:"Rewinds cut short because the player's view was too old."`
	RefusedViews    uint64 `help:"Views that a client said it had seen, but that were never sent to it."`

	Messages          uint64 `help:"Messages from clients that reached the game."`
	Requests          uint64 `help:"Requests from clients that reached the game."`
	StaleMessages     uint64 `help:"Messages ignored because a newer one had overtaken them."`
	DuplicateMessages uint64 `help:"Messages ignored because they were repeats, as after a reconnect."`
	RefusedStamps     uint64 `help:"Messages refused because their time stamp lay too far in the future."`
	CongestedMessages uint64 `help:"Unreliable messages, and first copies of intents, left out because the client's link was busy."`
	RefusedMessages   uint64 `help:"Messages whose sending returned an error because the client had too many unacknowledged."`
	LimitedMessages   uint64 `help:"Messages dropped because the client sent them too fast."`
	LimitedPings      uint64 `help:"Pings dropped because the client sent them too fast."`

	Saves           uint64 `help:"Commits that became durable."`
	FailedSaves     uint64 `help:"Writes to the store that failed, and were to be tried again."`
	AbandonedSaves  uint64 `help:"Zones that ended unsaved because another owner had their keys, or time ran out."`
	FailedLoads     uint64 `help:"Worlds and profiles that could not be read, or did not load."`
	LateProfileUses uint64 `help:"Times that the game fetched or changed a profile after its player had left."`

	BytesIn    uint64 `help:"Bytes received from clients, without the transport's framing."`
	BytesOut   uint64 `help:"Bytes sent to clients, without the transport's framing."`
	PacketsIn  uint64 `help:"Packets received from clients."`
	PacketsOut uint64 `help:"Packets sent to clients."`
}

// Player is what the server has measured of one player's link.
type Player struct {
	// RTT runs from sending a snapshot to its receipt, which may wait up to a tick for an input to ride with.
	// Jitter is its mean deviation.
	RTT, Jitter time.Duration
	// InputEarliness is how long before their tick inputs have lately arrived.
	InputEarliness time.Duration
	// BytesPerSecond is what the player is being sent in snapshots, and LinkBytesPerSecond the most that its link is
	// taken to carry. That estimate rises only while entities wait for it.
	BytesPerSecond, LinkBytesPerSecond int
	// Deferred counts the entities that the last snapshot had no room for, and LongestWait is how long the oldest has waited.
	Deferred    int
	LongestWait time.Duration
	// ClockOffset is network time less the client's own clock, as the client claims it.
	ClockOffset time.Duration
}
