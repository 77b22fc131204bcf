import { expect, test } from "vitest";
import type { Labels } from "../../examples/arena/web/labels.ts";
import type { Pen } from "../../examples/arena/web/paint.ts";
import { Rewinds } from "../../examples/arena/web/rewind.ts";

const target = 7;
const shipsAt = (x: number) => new Map([[target, { x, y: 0 }]]);

/** Returns what is written of a shot whose target the server has rewound to x. */
function verdict(rewinds: Rewinds, x: number): string[] {
  const written: string[] = [];
  const pen = new Proxy({} as Pen, { get: () => () => {} });
  rewinds.judged({ at: 1, ship: target, x, y: 0, liveX: 99, liveY: 0 });
  rewinds.draw(pen, { write: (text: string) => void written.push(text) } as unknown as Labels);
  return written;
}

test("a shot that only a replay finds is compared with the screen of its own tick", () => {
  const rewinds = new Rewinds();
  for (let tick = 1000; tick < 1010; tick++) rewinds.ticked(tick, shipsAt(tick));
  rewinds.fired(1, 1004, shipsAt(1010));
  expect(verdict(rewinds, 1004)).toContain("server rewound, 0.00 off");
});

test("a press is compared with the screen of the press, and not of the tick that takes it", () => {
  const rewinds = new Rewinds();
  rewinds.pressed(20, shipsAt(1));
  rewinds.ticked(21, shipsAt(2));
  rewinds.fired(1, 21, shipsAt(2));
  expect(verdict(rewinds, 1)).toContain("server rewound, 0.00 off");
});
