// A replay of the world step costs its length times its members, so both its length and its frequency are bounded.

/** The furthest that the world is predicted, and so the most ticks that one frame runs. */
export const maxWorldTicks = 64;
/** The most that frames replay on average, but for the replays that cannot wait. Longer ones come less often. */
const replayTicksPerFrame = 16;

/** Counts the ticks that frames may still replay. */
export class ReplayBudget {
  #ticks = 0;

  refill(): void {
    this.#ticks = Math.min(this.#ticks + replayTicksPerFrame, maxWorldTicks);
  }

  affords(length: number): boolean {
    return length <= this.#ticks;
  }

  spend(length: number): void {
    this.#ticks = Math.max(0, this.#ticks - length);
  }
}
