import type { Instant } from "../clock/domains.ts";

// The next input is expected within a tick and a frame. If it does not come, frames have stopped.
const frameAllowance = 50;
const longestInputWait = 200;

/**
 * Says when a client must send an update: a receipt, and perhaps a ping. While inputs flow, updates ride along with
 * them, so that there is one packet a tick.
 */
export class UpdateTimer {
  #heartbeat = 0;
  #sentAt = -Infinity;
  #inputSentAt = -Infinity;
  /** Since when the server has not been told of the newest snapshot. */
  #receiptAt = Infinity;
  /** When the next gap in the log should be reported. */
  #gapAt = Infinity;

  /** Sets the longest time between two updates. */
  setHeartbeat(heartbeat: number): void {
    this.#heartbeat = heartbeat;
  }

  oweReceipt(now: Instant): void {
    this.#receiptAt = Math.min(this.#receiptAt, now);
  }

  /** Notes an update, and how long it is until the next gap should be reported. */
  sent(now: Instant, withInputs: boolean, untilGap: number): void {
    this.#sentAt = now;
    if (withInputs) this.#inputSentAt = now;
    this.#receiptAt = Infinity;
    this.#gapAt = now + untilGap;
  }

  dueAt(nextPingAt: Instant, tickInterval: number): number {
    const due = Math.min(this.#receiptAt, this.#gapAt, nextPingAt, this.#sentAt + this.#heartbeat);
    const nextInputBy = this.#inputSentAt + Math.min(tickInterval + frameAllowance, longestInputWait);
    return Math.max(due, nextInputBy);
  }
}
