import type { Point } from "./camera.ts";
import type { Rewind } from "./game.ts";
import { shipRadius } from "./game.ts";
import type { Labels } from "./labels.ts";
import { line, type Pen, ring } from "./paint.ts";

/** More shots than can be waiting for the server's word. */
const maxShots = 16;
/** More ticks than pass between an input and the replay that finds its shot, on a link that can be played on. */
const maxTicks = 64;
/** How long a verdict stays up, in milliseconds. */
const showTime = 1600;
const [white, green, amber] = ["#ffffff", "#5cf29a", "#ffb454"];

/** Sets an entry, and drops the oldest if there are then too many. */
function remember<T>(recent: Map<number, T>, key: number, value: T, most: number): void {
  recent.set(key, value);
  if (recent.size > most) recent.delete(recent.keys().next().value!);
}

/** Shows lag compensation: where the player saw a target, where the server rewound it to, and where it was by then. */
export class Rewinds {
  private readonly seen = new Map<number, Map<number, Point>>();
  /** What was on the screen for the input of each recent tick. A shot may turn up only when that tick is replayed. */
  private readonly byTick = new Map<number, Map<number, Point>>();
  private lastTick = 0;
  /** Only the newest is shown, since the next shot is often at the same place. */
  private verdict?: { seen: Point; rewound: Rewind; until: number };

  /** A press goes into the input of the next tick, and is judged by what was on the screen at the press itself. */
  pressed(lastTick: number, ships: Map<number, Point>): void {
    this.keep(lastTick + 1, ships);
  }

  /** Notes the ships that were on the screen while the ticks up to this one took their input. */
  ticked(lastTick: number, ships: Map<number, Point>): void {
    for (let tick = Math.max(this.lastTick, lastTick - maxTicks) + 1; tick <= lastTick; tick++) this.keep(tick, ships);
    this.lastTick = lastTick;
  }

  private keep(tick: number, ships: Map<number, Point>): void {
    if (!this.byTick.has(tick)) remember(this.byTick, tick, ships, maxTicks);
  }

  /** Keeps what the player was looking at for a shot, until the server has judged it. */
  fired(at: number, tick: number, ships: Map<number, Point>): void {
    remember(this.seen, at, this.byTick.get(tick) ?? ships, maxShots);
  }

  judged(rewound: Rewind): void {
    const seen = this.seen.get(rewound.at)?.get(rewound.ship);
    if (seen) this.verdict = { seen, rewound, until: performance.now() + showTime };
  }

  draw(pen: Pen, labels: Labels): void {
    if (!this.verdict) return;
    const { seen, rewound, until } = this.verdict;
    const progress = 1 - (until - performance.now()) / showTime;
    if (progress >= 1) return;
    const live = { x: rewound.liveX, y: rewound.liveY };
    const gap = Math.hypot(seen.x - rewound.x, seen.y - rewound.y);
    pen.globalAlpha = 1 - progress ** 4;
    line(pen, rewound, live, `${amber}88`, 2);
    ring(pen, live, shipRadius, amber, 2);
    ring(pen, seen, shipRadius, white, 3);
    ring(pen, rewound, shipRadius + 7, green, 3);
    // Names are above the ships, so these go below.
    const y = Math.max(seen.y, live.y) + 68;
    labels.write("live", { x: live.x, y }, amber, 1);
    labels.write("you saw", { x: seen.x, y }, white, 1);
    labels.write(`server rewound, ${gap.toFixed(2)} off`, { x: rewound.x, y }, green, 1);
    pen.globalAlpha = 1;
  }
}
