import type { NetworkTime } from "../clock/domains.ts";

/** Something that all players watch in step. Every client, a late joiner too, derives the same playhead from it. */
export interface Cutscene {
  /** Names the run, so that a client can tell a replay from the same showing. Zero means none. */
  sequenceId: number;
  /** Network time, a plain number like all replicated state. It may lie in the future, for a shared countdown. */
  startedAt: number;
}

/** The milliseconds that a cutscene has run at `now`: negative during a countdown, and undefined if there is none. */
export const playhead = (cutscene: Cutscene, now: NetworkTime): number | undefined =>
  cutscene.sequenceId ? now - cutscene.startedAt : undefined;
