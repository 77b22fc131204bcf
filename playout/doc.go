// Package playout decides which moment of the server's past a client draws in each frame. Tell a [Clock] when each
// snapshot arrives, advance it once a frame, and interpolate between the snapshots around the time that it gives.
// Nothing here reads a clock, and a game with its own networking can use the package alone.
//
// # How the delay is chosen
//
// More delay means fewer frames that find no data. The game says what that is worth, as [Options.Price], and the
// clock takes the delay with the least expected cost: the delay itself, plus the price of each 1% of bad frames. So
// it covers jitter and loss that keep coming back, and sits out an outage that no sensible delay would cover.
//
// What it forecasts is a tick's wait: the time until a snapshot at least as new arrives. That makes one thing of
// jitter, loss, reordering and snapshots that the server skipped. Two records give the chance of a long wait. One
// holds the waits of the last few seconds, because trouble comes in spells. The other holds, over some twenty
// seconds, how far waits rose above the level of the moment, scaled by the jitter of the moment, so it still applies
// after the level has moved. Only differences between arrivals count: the clock needs no round trip and no estimate
// of the server's time, and an asymmetric path costs nothing.
//
// Where the frame rate is close to a multiple of the tick rate, as 59.94 or 60 frames a second are with 30 ticks, the
// clock locks frames to ticks: it tries only delays that put a frame exactly on a tick. That frame needs no later
// snapshot, which saves half a frame of delay on average. With whole frames buffered the clock also runs a little
// ahead, by as much as it can give back by slowing down when a snapshot is late.
//
// # How the clock moves
//
// It closes on its target at 0.9 to 1.1 times real time, and within 2% on a steady link. The more its speed has
// varied lately, the more a change of delay must save. It never goes back. It holds at the newest snapshot, and says
// for how long, unless the session is quiet. It jumps only when one bad frame is cheaper than playing out the surplus
// (about 80 ms at the default price and 60 frames a second, and never under 50), or when frames had stopped. Frame
// times are smoothed by no more than a browser's rounding of its timer can explain.
//
// With [Options.Fixed], the clock stays a set time behind the usual arrival instead, and resets once ten snapshots in
// a row have come over 40 ms from it.
package playout
