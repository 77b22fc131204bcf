import type { Point } from "./camera.ts";
import type { Effects } from "./effects.ts";
import type { Rewind } from "./game.ts";
import { shipRadius } from "./game.ts";
import { label, line, ring } from "./paint.ts";

/** More shots than can be waiting for the server's word. */
const maxShots = 16;
const [white, green, amber] = ["#ffffff", "#5cf29a", "#ffb454"];

/** Shows lag compensation: where the player saw a target, where the server rewound it to, and where it was by then. */
export class Rewinds {
  private readonly seen = new Map<number, Map<number, Point>>();
  private press?: { tick: number; ships: Map<number, Point> };

  constructor(private readonly effects: Effects) {}

  /** A press goes into the input of the next tick, and is judged by what was on the screen at the press itself. */
  pressed(lastTick: number, ships: Map<number, Point>): void {
    if (this.press?.tick !== lastTick + 1) this.press = { tick: lastTick + 1, ships };
  }

  /** Keeps what the player was looking at for a shot, until the server has judged it. */
  fired(at: number, tick: number, ships: Map<number, Point>): void {
    this.seen.set(at, this.press?.tick === tick ? this.press.ships : ships);
    if (this.seen.size > maxShots) this.seen.delete(this.seen.keys().next().value!);
  }

  judged(rewound: Rewind): void {
    const seen = this.seen.get(rewound.at)?.get(rewound.ship);
    if (!seen) return;
    const live = { x: rewound.liveX, y: rewound.liveY };
    const gap = Math.hypot(seen.x - rewound.x, seen.y - rewound.y);
    this.effects.add(1600, (pen, t) => {
      pen.globalAlpha = 1 - t ** 4;
      line(pen, rewound, live, `${amber}88`, 2);
      ring(pen, live, shipRadius, amber, 2);
      ring(pen, seen, shipRadius, white, 3);
      ring(pen, rewound, shipRadius + 7, green, 3);
      const [top, bottom] = [Math.min(seen.y, live.y), Math.max(seen.y, live.y)];
      label(pen, "you saw", { x: seen.x, y: top - 62 }, white, 19);
      label(pen, `server rewound, ${gap.toFixed(2)} off`, { x: rewound.x, y: top - 40 }, green, 19);
      label(pen, "live", { x: live.x, y: bottom + 48 }, amber, 19);
      pen.globalAlpha = 1;
    });
  }
}
