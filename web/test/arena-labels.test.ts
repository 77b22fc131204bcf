import { expect, test } from "vitest";
import { Labels } from "../../examples/arena/web/labels.ts";
import type { Pen } from "../../examples/arena/web/paint.ts";

test("a label moves to the nearest free line, and stays where it covers nothing", () => {
  const lines: Record<string, number> = {};
  const pen = {
    measureText: (text: string) => ({ width: 6 * text.length }),
    fillText(text: string, _x: number, y: number) {
      lines[text] = y;
    },
  };
  const labels = new Labels(pen as unknown as Pen, 10);
  labels.write("Sprocket", { x: 100, y: 100 }, "#fff", -1);
  labels.write("Gizmo", { x: 110, y: 104 }, "#fff", -1);
  labels.write("Rusty", { x: 90, y: 97 }, "#fff", -1);
  labels.write("server rewound", { x: 160, y: 95 }, "#fff", 1);
  labels.write("far", { x: 300, y: 100 }, "#fff", 1);
  expect(lines).toEqual({ Sprocket: 100, Gizmo: 88, Rusty: 76, "server rewound": 112, far: 100 });
});
