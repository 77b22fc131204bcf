import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { diagnose } from "../src/probe/diagnose.ts";
import { Meter } from "../src/probe/meter.ts";
import { type Readings, read } from "../src/probe/readings.ts";
import { trace } from "../src/probe/trace.ts";
import { decode } from "../src/wire/codec.ts";
import { ClientEnvelope, ServerEnvelope } from "../src/wire/messages.ts";

const calm = read(new Meter(), 0, 0, 33);
const names = Object.keys(calm) as (keyof Readings)[];
const bytes = (base64: string | null) => new Uint8Array(Buffer.from(base64 ?? "", "base64"));

test("the meter, its trace and the diagnosis are as in Go", () => {
  const vectors = readFileSync(new URL("../../testdata/probe.jsonl", import.meta.url), "utf8");
  const meter = new Meter();
  let measured: Readings | undefined;
  const seen = new Set<string>();
  for (const line of vectors.trim().split("\n")) {
    const [step, ...args] = JSON.parse(line);
    const clock = { synchronised: args[2], offset: args[3] };
    seen.add(step);
    if (step === "frame") meter.frame(args[0], args[1]);
    else if (step === "received") meter.received(args[0], decode(ServerEnvelope, bytes(args[1])), clock);
    else if (step === "read") measured = read(meter, args[0], args[1], args[2]);
    else if (step === "trace") expect(trace(meter)).toBe(args[0]);
    else if (step === "updating") {
      const out = decode(ClientEnvelope, bytes(args[1]));
      meter.updating(args[0], out, clock);
      expect(out.ping).toEqual(decode(ClientEnvelope, bytes(args[4])).ping);
    } else {
      const readings = { ...calm };
      for (const name of names) {
        readings[name] = args[0][name.toLowerCase()];
        if (measured) expect(measured[name], name).toBeCloseTo(readings[name], 9);
      }
      measured = undefined;
      expect(diagnose(readings, "page")).toEqual(args[1]);
    }
  }
  expect(seen.size).toBe(6);
});

test.each<[string, Partial<Readings>, string[]]>([
  ["nothing measured", {}, []],
  ["a good link at 30 frames a second", { leastRtt: 60, jitter: 45, slowFrame: 34 }, []],
  ["delays that a slow page adds by itself", { leastRtt: 290, jitter: 400, slowFrame: 150 }, ["frames"]],
  ["loss, which a slow page does not add", { lossDown: 0.3, slowFrame: 150 }, ["link", "frames"]],
  ["a tick that overruns", { serverLag: 120 }, ["server"]],
  ["a long tick inside its time", { serverLag: 80, tickInterval: 100 }, []],
  ["a silence that a long frame explains", { silence: 2000, slowFrame: 2000 }, ["frames"]],
  ["any other silence", { silence: 2000, slowFrame: 17 }, ["silence"]],
])("%s", (_, readings, causes) => {
  expect(diagnose({ ...calm, ...readings }, "page").map(({ cause }) => cause)).toEqual(causes);
});

test("a meter's memory is bounded, and an empty one gives no trace", () => {
  const meter = new Meter();
  expect(trace(meter)).toBeUndefined();
  for (let i = 0; i < 100_000; i++) {
    meter.frame(30 * i, 30);
    meter.updating(30 * i, {}, { synchronised: true, offset: 0 });
  }
  expect(Math.max(meter.frames.length, meter.ups.length)).toBeLessThanOrEqual(36_000);
});
