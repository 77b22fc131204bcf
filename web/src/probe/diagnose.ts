import type { Readings } from "./readings.ts";

// From these on, a player notices.
export const slowFrame = 55;
const leastLag = 25;
const longTrip = 200;
const highJitter = 40;
const highLoss = 0.02;
const longSilence = 1000;

/** Leaves a client time to read its packets. */
const usualFrame = 17;

/** One thing that is wrong. */
export interface Finding {
  /** It is "silence" while the link and the server cannot be told apart. */
  cause: "link" | "server" | "frames" | "silence";
  text: string;
}

/** A finding, with a severity that is 1 at the threshold. */
type Weighed = [severity: number, cause: Finding["cause"], text: string];

const whole = Math.round;

/** Lists what is wrong, the worst first. The client is what draws the frames: a "page" or a "probe". */
export function diagnose(r: Readings, client: string): Finding[] {
  if (r.silence >= longSilence + r.slowFrame) {
    const text = `Nothing has arrived for ${whole(r.silence / 1000)} s: the link is down, or the server has stopped.`;
    return [{ cause: "silence", text }];
  }
  const late = `snapshots leave up to ${whole(r.serverLag)} ms late, and a tick has ${whole(r.tickInterval)} ms`;
  const slow = `frames take up to ${whole(r.slowFrame)} ms, so it also reads packets late`;
  const findings: Weighed[] = [
    linkFinding(r),
    [r.serverLag / Math.max(r.tickInterval, leastLag), "server", `The server's tick is slow: ${late}.`],
    [r.slowFrame / slowFrame, "frames", `This ${client} is slow: ${slow}.`],
  ];
  return findings
    .filter(([severity]) => severity >= 1)
    .sort((a, b) => b[0] - a[0])
    .map(([, cause, text]) => ({ cause, text }));
}

/** Does not blame the link for delays that a busy client adds by itself, to sending and to reading. */
function linkFinding(r: Readings): Weighed {
  const busy = r.slowFrame >= slowFrame;
  const loss = (r.lossUp + r.lossDown) / 2;
  const faults: [severity: number, text: string][] = [
    [loss / highLoss, `${whole(100 * loss)}% of packets are lost`],
    [
      busy ? 0 : (r.jitter - Math.max(0, r.slowFrame - usualFrame)) / highJitter,
      `delays vary by ${whole(r.jitter)} ms`,
    ],
    [(r.leastRtt - (busy ? 2 * r.slowFrame : 0)) / longTrip, `a round trip takes ${whole(r.rtt)} ms`],
  ];
  const texts = faults.filter(([severity]) => severity >= 1).map(([, text]) => text);
  return [Math.max(...faults.map(([severity]) => severity)), "link", `The link is bad: ${texts.join(", ")}.`];
}
