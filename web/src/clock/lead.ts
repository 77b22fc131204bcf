import { clamp } from "../math.ts";
import type { Instant } from "./domains.ts";
import { DelayHistogram } from "./histogram.ts";
import type { Sampling } from "./steering.ts";

// Times are in ms. A threshold lies just off a round number, so that a rounded timer never lands on it.

// Reports are grouped into blocks of blockLength, and the lead is chosen again after each. The base is the least
// transit in the last baseBlocks blocks.
const blockLength = 199.95;
const baseBlocks = 5;
// A frame longer than stallFrame is a stall, and says nothing about the next one.
const stallFrame = 249.95;
// Used until the first report. It covers the wait for a frame, which the pacer's guess leaves out.
const startBias = 20;
// Covers the rounding of reports.
const leadSafety = 0.2;
const maxLead = 1000;
// Bounds how far the lead may be from the one in use, so that the pacer slews to it and never snaps.
const maxLeadChange = 200;
// Added to the margin to give the scale against which a change of the base counts as large.
const baseNoise = 20;
// A report is old when it comes, and the pacer takes time to follow. So while the base keeps rising, as when a queue
// fills, its trend is extrapolated a round trip plus lookaheadBlocks ahead. maxTrend bounds that trend, per block.
const maxTrend = 15;
const lookaheadBlocks = 3;
// Applied once a block, this gives the histogram a memory of 100 s on a steady link.
const histogramDecay = 0.998;
// A lead that is too short makes inputs late, so it rises at once. It falls by fallShare of the way a block.
const fallShare = 0.25;
// An input is slow if it used over slowBeyond of the margin. When the histogram has predicted calmAfter slow inputs and
// none has come, the link has calmed down, and the histogram is forgotten faster.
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
 * Chooses how far a client's pacer runs ahead of the server, from how early its inputs really arrive. It takes the lead
 * for which delay plus the price of late inputs is least.
 *
 * Each report gives an input's transit: how far ahead of its tick it was sampled, less how early it arrived. The lead
 * is the sum of three parts. The base is the path's delay: a windowed minimum of the transits, which follows a change
 * within a second. The second part is the mean frame length, since a due tick waits for the next frame. The margin is
 * for jitter and loss. It comes from a decaying histogram of how far transits exceeded the base, as in an adaptive
 * jitter buffer, and takes many inputs to learn.
 */
export class Lead {
  #price: number;
  #fixed: number;
  #measured = false;
  // The lead and its three parts, in ms.
  #lead = 0;
  #base = 0;
  #frameLength = 0;
  #margin = 0;
  // baseRise is the base's change in the last block. baseTrend is the lesser of the last two, so that a single step is
  // no trend.
  #baseRise = 0;
  #baseTrend = 0;
  // slowShare is the share of inputs that the histogram predicts to be slow. slowExpected is how many it has predicted
  // since the last one that was.
  #slowShare = 0;
  #slowExpected = 0;
  // The least transit of the open block, and of each recent one before it.
  #fastest = 0;
  #blockMinima: number[] = Array(baseBlocks - 1);
  #blockStart = 0;
  #excess = new DelayHistogram();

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
    const transit = ahead - earliness;
    // On average a tick is sampled half a frame after it comes due, so this is the lead that the pacer really had.
    const usedLead = ahead + frame / 2;
    if (!this.#measured) {
      this.#measured = true;
      this.#lead = clamp(transit + frame, usedLead, usedLead + maxLeadChange);
      this.#frameLength = frame;
      this.#blockStart = at;
      this.#base = transit;
      this.#fastest = transit;
      this.#blockMinima.fill(transit);
    }
    if (at - this.#blockStart > blockLength) {
      this.#nextBlock(at, transit);
      this.#choose(usedLead);
    }
    this.#fastest = Math.min(this.#fastest, transit);
    // A moving average, in which one long frame counts as at most twice the mean.
    this.#frameLength += Math.min(frame - this.#frameLength, this.#frameLength) / 16;
    const excess = transit + frame - this.#base - this.#frameLength;
    this.#excess.add(excess);
    this.#slowExpected = excess > slowBeyond * this.#margin ? 0 : this.#slowExpected + this.#slowShare;
  }

  /** What to add to the pacer's guess. Once there are measurements the sum no longer depends on the guess. */
  bias(guess: number): number {
    if (this.#fixed > 0) return this.#fixed - guess;
    return this.#measured ? this.#lead - guess : startBias;
  }

  /** Updates the base and its trend, decays the histogram, and starts a block with the given transit. */
  #nextBlock(at: number, transit: number): void {
    const fastest = Math.min(transit, this.#fastest);
    this.#blockMinima.push(this.#fastest);
    // When even the fastest input of a block is past the margin, that is no jitter: the path has changed.
    if (fastest > this.#base + this.#margin + leadSafety) this.#blockMinima.fill(fastest);
    const base = Math.min(transit, ...this.#blockMinima);
    this.#blockMinima.shift();
    const rise = base - this.#base;
    this.#baseTrend = clamp(Math.min(this.#baseRise, rise), 0, maxTrend);
    this.#baseRise = rise;
    // The more the path has changed, the less its past jitter says. A large change halves the memory.
    const moved = rise / (this.#margin + baseNoise);
    const change = this.#slowExpected > calmAfter ? 1 : Math.min(3 * moved * moved, 1);
    this.#excess.decay(histogramDecay / (1 + change));
    this.#base = base;
    this.#blockStart = at;
    this.#fastest = transit;
  }

  /** Picks the margin, and moves the lead towards the sum of its parts. */
  #choose(usedLead: number): void {
    this.#margin = this.#excess.bestMargin(this.#frameLength, 100 * this.#price);
    this.#slowShare = this.#excess.shareAbove(slowBeyond * this.#margin);
    const expectedRise = this.#baseTrend * (lookaheadBlocks + (2 * Math.max(0, this.#base)) / blockLength);
    let want = this.#base + expectedRise + this.#frameLength + this.#margin + leadSafety;
    if (want < this.#lead) want = this.#lead + fallShare * (want - this.#lead);
    this.#lead = Math.min(clamp(want, usedLead - maxLeadChange, usedLead + maxLeadChange), maxLead);
  }
}
