import { clamp } from "../math.ts";

// Point i stands for (i/4)² ms: a tenth of a millisecond apart near 0, and 11 apart at 500.
const histogramPoints = 128;
const last = histogramPoints - 1;
const pointAt = (i: number) => (i * i) / 16;

/** Records by how many ms inputs took longer than the base. Old samples decay exponentially. */
export class DelayHistogram {
  #weights = new Float64Array(histogramPoints);
  #total = 0;

  /** Shares a sample between the points on either side, so that a tiny change in it has a tiny effect. */
  add(sample: number): void {
    const excess = clamp(sample, 0, pointAt(last));
    const i = Math.min(Math.floor(Math.sqrt(excess) * 4), last - 1);
    const share = (excess - pointAt(i)) / (pointAt(i + 1) - pointAt(i));
    this.#weights[i] += 1 - share;
    this.#weights[i + 1] += share;
    this.#total += 1;
  }

  decay(kept: number): void {
    this.#weights = this.#weights.map((weight) => weight * kept);
    this.#total *= kept;
  }

  /** The share of samples that were over x. */
  shareAbove(x: number): number {
    return this.#weights.reduce((sum, weight, i) => (pointAt(i) > x ? sum + weight : sum), 0) / this.#total;
  }

  /**
   * Returns the margin m for which m + penalty × the share of late inputs is least. A tick comes due at any point of a
   * frame, so an input that took x longer is late in a share (x−m)/frame of cases, between 0 and 1.
   *
   * It tries each point from the largest down, and keeps running sums so that one pass is enough.
   */
  bestMargin(frame: number, penalty: number): number {
    let best = 0;
    let leastCost = Infinity;
    // Of the samples at m and above.
    let count = 0;
    let sum = 0;
    // Of those that are always late: over a frame above m, or off the scale.
    let farCount = 0;
    let farSum = 0;
    // The largest point that is not yet among those.
    let far = last;
    for (let i = last; i >= 0; i--) {
      const m = pointAt(i);
      count += this.#weights[i];
      sum += this.#weights[i] * m;
      for (; pointAt(far) > m + frame || far === last; far--) {
        farCount += this.#weights[far];
        farSum += this.#weights[far] * pointAt(far);
      }
      const late = farCount + (sum - farSum - m * (count - farCount)) / frame;
      const cost = m * this.#total + penalty * late;
      if (cost < leastCost) {
        best = m;
        leastCost = cost;
      }
    }
    return best;
  }
}
