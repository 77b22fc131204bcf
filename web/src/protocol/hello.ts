import { clamp } from "../math.ts";

/** The silence after which a connection counts as lost, unless the welcome gives another. */
export const defaultTimeout = 10_000;

/** Bounds the snapshots that may wait for a receipt to become the baseline, unless the welcome gives another bound. */
export const defaultBaselineWindow = 256;

/** Bounds the redirects that are followed at once, one after another. Past it they count as failed attempts. */
export const maxRedirects = 4;

/** Converts a duration for the wire. It rounds down and saturates at both ends, and NaN becomes zero. */
export const toMillis = (duration = 0): number => clamp(Math.floor(duration), 0, 2 ** 32 - 1) || 0;
