import { clamp } from "../math.ts";
import type { Instant } from "./domains.ts";
import type { Sampling } from "./steering.ts";
import { Tail } from "./tail.ts";

// The lead is chosen again after each block of reports. The base is the fastest trip of the last few.
// A threshold lies just off a round number, so that a rounded timer never lands on it.
const blockLength = 199.95;
const baseBlocks = 5;
// A longer frame is a stall, and says nothing about the next one.
const stallFrame = 249.95;
// Covers the wait for a frame, which the guess leaves out, until there are measurements.
const startBias = 20;
// Covers the rounding of reports.
const leadSafety = 0.2;
const maxLead = 1000;
// Keeps the lead so near the pacer that a change of lead is never a snap.
const maxStride = 200;
// A move of the base counts as a change of path once it is about as large as the margin plus this.
const baseNoise = 20;
// While a queue on the path fills, the delay keeps rising, and reports are out of date when they come. So the lead adds
// the rise that it expects over a round trip plus climbBlocks. It believes a rise of at most maxClimb a block.
const maxClimb = 15;
const climbBlocks = 3;
// The share of the histogram that is kept each block. It gives a steady link a memory of 100 s.
const tailKept = 0.998;
// A lead that is too short makes inputs late, so it rises at once. It falls by this share of the way per block.
const fallShare = 0.25;
// An input is slow if it used over slowBeyond of the margin. When the histogram has predicted calmAfter slow inputs and
// none has come, the jitter is taken to be over, and the histogram is forgotten faster.
const slowBeyond = 0.25;
const calmAfter = 20;

/** Configures a {@link Lead}. */
export interface LeadOptions {
  /** How much input delay the game would add to avoid 1% of late inputs. The default is 10 ms. */
  price?: number;
  /** If above zero, the lead to keep whatever the server reports. */
  fixed?: number;
}

/**
 * Chooses how far a client's pacer runs ahead of the server, from how early its inputs really arrive. It takes the
 * lead for which delay plus the price of late inputs is least.
 *
 * The lead has three parts: the base, which is the path's delay and is followed within a second; the wait for a
 * frame; and a margin for jitter and loss, which takes many inputs to learn.
 */
export class Lead {
  #price: number;
  #fixed: number;
  #measured = false;
  #lead = 0;
  #base = 0;
  #frame = 0;
  #margin = 0;
  // The base's last move, and the smaller of its last two. One step alone does not show a filling queue.
  #rise = 0;
  #climb = 0;
  // The share of inputs that the tail expects to be slow, and how many it has expected since the last one that was.
  #slowShare = 0;
  #overdue = 0;
  // The fastest trip of the open block, and of those before it.
  #fastest = 0;
  #blocks: number[] = Array(baseBlocks - 1);
  #blockAt = 0;
  #tail = new Tail();

  constructor(options: LeadOptions = {}) {
    this.#price = Math.max(options.price ?? 0, 0) || 10;
    this.#fixed = options.fixed ?? 0;
  }

  /**
   * Takes in the server's report that an input first arrived `earliness` before its tick; negative is late. The
   * report came at `at`, and the sampling is what the pacer said of that input.
   */
  observe(at: Instant, { ahead, frame }: Sampling, earliness: number): void {
    if (frame <= 0 || frame > stallFrame) return;
    const trip = ahead - earliness;
    const usedLead = ahead + frame / 2;
    if (!this.#measured) {
      this.#measured = true;
      this.#lead = clamp(trip + frame, usedLead, usedLead + maxStride);
      this.#frame = frame;
      this.#blockAt = at;
      this.#base = trip;
      this.#fastest = trip;
      this.#blocks.fill(trip);
    }
    if (at - this.#blockAt > blockLength) {
      this.#nextBlock(at, trip);
      this.#choose(usedLead);
    }
    this.#fastest = Math.min(this.#fastest, trip);
    this.#frame += Math.min(frame - this.#frame, this.#frame) / 16;
    const excess = trip + frame - this.#base - this.#frame;
    this.#tail.add(excess);
    this.#overdue = excess > slowBeyond * this.#margin ? 0 : this.#overdue + this.#slowShare;
  }

  /** What to add to the pacer's guess. Once there are measurements the sum no longer depends on the guess. */
  bias(guess: number): number {
    if (this.#fixed > 0) return this.#fixed - guess;
    return this.#measured ? this.#lead - guess : startBias;
  }

  // Moves the base on, and opens a block with the given trip.
  #nextBlock(at: number, trip: number): void {
    const fastest = Math.min(trip, this.#fastest);
    this.#blocks.push(this.#fastest);
    // When even the fastest input of a block is past the margin, that is no jitter: the path has changed.
    if (fastest > this.#base + this.#margin + leadSafety) this.#blocks.fill(fastest);
    const base = Math.min(trip, ...this.#blocks);
    this.#blocks.shift();
    const rise = base - this.#base;
    this.#climb = clamp(Math.min(this.#rise, rise), 0, maxClimb);
    this.#rise = rise;
    // The more the path has changed, the less its past jitter says. A large change halves the memory.
    const moved = rise / (this.#margin + baseNoise);
    const change = this.#overdue > calmAfter ? 1 : Math.min(3 * moved * moved, 1);
    this.#tail.fade(tailKept / (1 + change));
    this.#base = base;
    this.#blockAt = at;
    this.#fastest = trip;
  }

  #choose(usedLead: number): void {
    this.#margin = this.#tail.margin(this.#frame, 100 * this.#price);
    this.#slowShare = this.#tail.beyond(slowBeyond * this.#margin);
    const foreseen = this.#climb * (climbBlocks + (2 * Math.max(0, this.#base)) / blockLength);
    let want = this.#base + foreseen + this.#frame + this.#margin + leadSafety;
    if (want < this.#lead) want = this.#lead + fallShare * (want - this.#lead);
    this.#lead = Math.min(clamp(want, usedLead - maxStride, usedLead + maxStride), maxLead);
  }
}
