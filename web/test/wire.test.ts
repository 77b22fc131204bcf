import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import type { NetworkTime, SnapshotId, Tick } from "../src/clock/domains.ts";
import { type Pace, Schedule } from "../src/clock/schedule.ts";
import { type Descriptor, decode, encode } from "../src/wire/codec.ts";
import * as messages from "../src/wire/messages.ts";
import { packets } from "../src/wire/packet.ts";
import { clockSchedule, joinTime, millisOf, splitTime } from "../src/wire/time.ts";
import { MalformedError } from "../src/wire/wire.ts";
import { chance } from "./chance.ts";

interface Vectors {
  message: { message: keyof typeof messages; hex: string; canonical?: string; value: unknown; packets?: unknown };
  malformed: { hex: string; error: string };
  time: { time: NetworkTime; ms: number; ns: number };
  wall: { seconds: number; nanos: number; back: number };
}

function vectors<Kind extends keyof Vectors>(kind: Kind): Vectors[Kind][] {
  const lines = readFileSync(new URL("../../testdata/wire.jsonl", import.meta.url), "utf8").trim();
  const found = lines.split("\n").map((line) => JSON.parse(line));
  expect(found.map((vector) => vector.kind)).toContain(kind);
  return found.filter((vector) => vector.kind === kind);
}

const unhex = (text: string) => Uint8Array.from(Buffer.from(text, "hex"));
const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString("hex");
const plain = (value: unknown) => JSON.parse(JSON.stringify(value, (_, v) => (v instanceof Uint8Array ? hex(v) : v)));
const descriptors = new Map<string, Descriptor<unknown>>(Object.entries(messages));

test("messages decode and encode as in Go", () => {
  for (const vector of vectors("message")) {
    const descriptor = descriptors.get(vector.message) as Descriptor<object>;
    const message = decode(descriptor, unhex(vector.hex));
    expect(plain(message)).toEqual(vector.value);
    expect(hex(encode(descriptor, message))).toBe(vector.canonical ?? vector.hex);
  }
});

test("an envelope's packets are listed as in Go", () => {
  for (const vector of vectors("message").filter((vector) => vector.packets)) {
    const found = packets(vector.message === "ClientEnvelope" ? "client" : "server", unhex(vector.hex));
    expect(found.map(([{ id, name }, length]) => [id, name, length])).toEqual(vector.packets);
  }
  expect(packets("server", unhex("22001205")).map(([{ name }]) => name)).toEqual(["server_heartbeat"]);
});

test("malformed envelopes are refused for the same reason as in Go", () => {
  for (const vector of vectors("malformed")) {
    const reason = vector.error.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
    const read = () => decode(messages.ClientEnvelope, unhex(vector.hex));
    expect(read).toThrow(MalformedError);
    expect(read).toThrow(reason);
  }
});

test("a spoilt, cut or spliced message gives a MalformedError, or a value that travels unchanged", () => {
  const seed = 1;
  const { dice, pick, spoil } = chance(seed);
  const samples = vectors("message");
  const outcomes = { read: 0, refused: 0 };
  for (let i = 0; i < 10_000; i++) {
    const sample = pick(samples);
    const descriptor = descriptors.get(sample.message) as Descriptor<object>;
    const whole = unhex(sample.hex + (dice(4) ? "" : pick(samples).hex));
    const bytes = spoil(dice(4) ? whole : whole.subarray(0, dice(whole.length + 1)));
    const context = `seed ${seed}: ${sample.message} ${hex(bytes)}`;
    let message: object;
    try {
      message = decode(descriptor, bytes);
    } catch (error) {
      expect(error, context).toBeInstanceOf(MalformedError);
      outcomes.refused++;
      continue;
    }
    expect(plain(decode(descriptor, encode(descriptor, message))), context).toEqual(plain(message));
    outcomes.read++;
  }
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(1000);
});

test("a number that a float cannot hold is refused", () => {
  expect(decode(messages.Receipt, unhex("08ffffffffffffff0f")).acknowledgedSnapshotId).toBe(2 ** 53 - 1);
  expect(() => decode(messages.Receipt, unhex("088080808080808010"))).toThrow("does not fit in 53 bits");
});

test("a number that does not fit its field is not sent", () => {
  for (const pingId of [-1, 0.5, 2 ** 32, Number.NaN]) {
    expect(() => encode(messages.Ping, { pingId })).toThrow(`Ping.pingId is ${pingId}, which does not fit in 32 bits`);
  }
  expect(() => encode(messages.Ping, { clockOffsetUs: 0.5 })).toThrow(RangeError);
});

test("any field may be left out, and a long payload goes whole", () => {
  const payload = new Uint8Array(200_000).fill(7);
  const got = decode(messages.ClientEnvelope, encode(messages.ClientEnvelope, { ping: {}, messages: [{ payload }] }));
  expect(got).toMatchObject({ epoch: 0, hello: undefined, ping: { pingId: 0 } });
  expect(hex(got.messages[0].payload)).toBe(hex(payload));
});

test("a field keeps its number after one that is not in use", () => {
  const descriptor: Descriptor<{ id: number; name: string }> = {
    name: "Pet",
    fields: [
      { number: 1, name: "id", type: "uint32" },
      { number: 3, name: "name", type: "string" },
    ],
  };
  expect(hex(encode(descriptor, { id: 5, name: "a" }))).toBe("08051a0161");
  expect(decode(descriptor, unhex("08051201ff1a0161"))).toEqual({ id: 5, name: "a" });
});

test("a field takes only its own time domain", () => {
  expect(hex(encode(messages.Receipt, { newestSnapshotId: 1 as SnapshotId }))).toBe("1001");
  // @ts-expect-error A tick is not a snapshot ID.
  encode(messages.Receipt, { newestSnapshotId: 1 as Tick });
});

test("times split and join as in Go", () => {
  for (const { time, ms, ns } of vectors("time")) {
    expect(splitTime(time)).toEqual([ms, ns]);
    expect(joinTime(ms, ns)).toBeCloseTo(Math.max(0, time), 7);
  }
  expect(joinTime(1, 2 ** 32 - 1)).toBeCloseTo(1.999999, 7);
  for (const { seconds, nanos, back } of vectors("wall")) expect(millisOf({ seconds, nanos })).toBe(back);
});

test("a schedule travels, and an impossible one is refused", () => {
  const before = { tick: 10 as Tick, ms: 166, ns: 666_666, rate: 60 };
  const after = { tick: 100 as Tick, ms: 1666, ns: 666_666, rate: 128 };
  const paceOf = ({ tick, ms, ns, rate }: Pace) => ({ serverTickId: tick, networkTimeMs: ms, networkTimeNs: ns, rate });
  const arrive = (sent: Schedule) => {
    const bytes = encode(messages.Schedule, { before: paceOf(sent.before), after: sent.after && paceOf(sent.after) });
    return clockSchedule(decode(messages.Schedule, bytes));
  };
  for (const sent of [new Schedule(before), new Schedule(before, after)]) expect(arrive(sent)).toEqual(sent);
  for (const wrong of [{ rate: 0 }, { rate: 241 }, { tick: 9 as Tick }, { ms: 166, ns: 0 }]) {
    expect(() => arrive(new Schedule(before, { ...after, ...wrong }))).toThrow(MalformedError);
  }
  expect(() => clockSchedule(undefined)).toThrow("a rate of 0");
});
