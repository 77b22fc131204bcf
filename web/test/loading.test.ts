import { expect, test, vi } from "vitest";
import { connect } from "../src/index.ts";
import { Writer } from "../src/state/bits.ts";
import { capture, writeDelta } from "../src/state/record.ts";
import { delta, snapshotAt } from "./fake.ts";
import { admit, conns, fire, game, join, last, pass, stored, url } from "./page.ts";

vi.mock("../src/transport/dial.ts");

const level = game.shared("level");

function parcelOfLevel(x: number): Uint8Array {
  const record = level.viewed.newRecord();
  capture(level.viewed, record, { x }, record);
  const w = new Writer();
  w.bool(false);
  w.uint(level.index);
  writeDelta(level.viewed, w, record, level.viewed.zero);
  return Uint8Array.of(w.bytes().length, 0, 0, 0, ...w.bytes());
}

/** A delta that leaves the ducks alone, and has entity 2 be the level in parcel 1. */
function namesParcel(): Uint8Array {
  const w = new Writer();
  const codeOfOne = () => w.bits(0b010, 3);
  w.bool(false);
  w.bool(true);
  // The table is partial, has a gap order of zero, and removes nothing.
  w.bool(true);
  w.bits(0, 4);
  w.uint(0);
  codeOfOne();
  w.uint(2);
  w.bool(true);
  codeOfOne();
  codeOfOne();
  w.uint(0);
  return w.bytes();
}

test("connect waits for a shared state for as long as its parts keep coming", async () => {
  const settled = vi.fn();
  const joining = connect(url, { giveUpAfter: 1000 });
  joining.then(settled, settled);
  await pass();
  admit({}, { stateSnapshot: { entities: delta(game, { duck: [[1, { x: 5 }]] }), inView: 3 } });
  const parcel = parcelOfLevel(0.1);
  for (const byte of parcel) {
    await pass(9000);
    last().deliver({ part: { data: Uint8Array.of(byte) } });
  }
  expect(settled).not.toHaveBeenCalled();
  expect(last().sent.at(-1)!.receipt?.partBytes).toBe(parcel.length);

  last().deliver({ stateSnapshot: snapshotAt(1, { entities: namesParcel(), baselineAge: 1, inView: 3, deferred: 1 }) });
  const client = await joining;
  const onLoaded = vi.fn();
  client.onLoaded(onLoaded);
  await pass(100);
  expect([conns.length, client.shared("level"), client.loaded]).toEqual([1, { x: 0.1 }, 2 / 3]);
  expect([client.age("duck", 1), client.age("duck", 3), client.stats().deferred]).toEqual([0, undefined, 1]);
  expect(onLoaded).not.toHaveBeenCalled();

  const entities = delta(game, { duck: [[3, { x: 1 }]] });
  last().deliver({ stateSnapshot: snapshotAt(2, { entities, baselineAge: 1 }) });
  await pass(1000);
  expect([client.loaded, client.view("duck").size, onLoaded.mock.calls.length]).toEqual([1, 2, 1]);
});

test("a client that is still loading a shared state after a reconnect does not give up", async () => {
  const client = await join({ giveUpAfter: 1000 });
  last().onClose!("dropped");
  await pass(200);
  admit({}, { stateSnapshot: { entities: delta(game, { duck: [[1, { x: 5 }]] }), inView: 2 } });
  for (const byte of parcelOfLevel(0.1).subarray(0, 4)) {
    await pass(900);
    last().deliver({ part: { data: Uint8Array.of(byte) } });
  }
  last().onClose!("dropped");
  await pass(200);
  expect([client.status, conns.length]).toEqual(["reconnecting", 3]);

  // With no more parts, its time does run out.
  await pass(1000);
  last().onClose!("dropped");
  expect(client.status).toBe("closed");
});

test("a page that comes back offers its state, unless another page has had the session", async () => {
  await join();
  last().deliver({ stateSnapshot: snapshotAt(7, { baselineAge: 7 }) });
  fire("pagehide", true);
  fire("pageshow", true);
  await pass();
  expect(last().hello.resume).toMatchObject({ holdsState: true, newestSnapshotId: 7 });

  fire("pagehide", true);
  const earlier = new Map(stored);
  fire("pageshow", true);
  await pass();
  fire("pagehide", true);
  // What another page stores differs from what this one did, as an earlier attempt's does.
  for (const [key, value] of earlier) stored.set(key, value);
  fire("pageshow", true);
  await pass();
  expect(last().hello.resume).toMatchObject({ holdsState: false, newestSnapshotId: 0 });
});
