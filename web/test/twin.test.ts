// Replays a session that the Go client played, call for call. Go's internal/tests/twin records it.

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import type { Instant } from "../src/clock/domains.ts";
import type { Loose } from "../src/loose.ts";
import type { Conn } from "../src/protocol/conn.ts";
import type { JoinOptions } from "../src/replica/options.ts";
import { Replica } from "../src/replica/replica.ts";
import { readWish, type WishOptions } from "../src/replica/wish.ts";
import { decode } from "../src/wire/codec.ts";
import { ClientEnvelope } from "../src/wire/messages.ts";
import { type Cast, casts } from "./twin-games.ts";

/** The recording keeps three decimals, of milliseconds and of positions alike. */
const tolerance = 0.002;

const bytesOf = (base64: string | null) => new Uint8Array(Buffer.from(base64 ?? "", "base64"));

/** A value as the recording has it: structs are lists of their fields. */
function plain(value: Loose): Loose {
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  return value && typeof value === "object" ? Object.values(value).map(plain) : value;
}

function named(value: Loose): Loose {
  if (typeof value !== "object") return value === Infinity ? null : value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name.toLowerCase(), named(field)]));
}

/** Makes a note comparable. It leaves out the game's name, which only Go's hello has, and so the bytes sent. */
function comparable([what, ...details]: Loose[]): Loose[] {
  if (what === "stats") return [what, { ...details[0], bytesout: 0 }];
  if (what !== "datagram" && what !== "reliable") return [what, ...details];
  const envelope = decode(ClientEnvelope, bytesOf(details[0]));
  if (envelope.hello) envelope.hello.game = "";
  // These come from the clock's estimate, so they are held to the tolerance of a time.
  if (envelope.ping) envelope.ping.clockOffsetUs /= 1e3;
  for (const { stamp } of envelope.messages) if (stamp) stamp.networkTimeNs /= 1e6;
  return [what, envelope];
}

/** Returns `got`, but with each number that is near enough replaced by the one wanted, so a diff shows only faults. */
function snap(got: Loose, want: Loose): Loose {
  if (typeof got === "number") return Math.abs(got - want) <= tolerance ? want : got;
  if (Array.isArray(got)) return got.map((item, i) => snap(item, want?.[i]));
  if (got?.constructor !== Object) return got;
  return Object.fromEntries(Object.entries(got).map(([key, field]) => [key, snap(field, want?.[key])]));
}

class Twin {
  #r!: Replica;
  #cast!: Cast;
  #conn!: Conn;
  #offInput!: () => void;
  now = 0 as Instant;
  #congested = false;
  notes: Loose[][] = [];

  note = (...note: Loose[]) => void this.notes.push(plain(note));

  #calls: Record<string, (...args: Loose[]) => void> = {
    load: (saved, built, clientId, at, cast) => {
      this.#cast = casts[cast];
      // Each episode starts the clock again.
      this.now = at;
      this.load(bytesOf(saved), built, clientId);
    },
    episode: () => {},
    dialled: () => {
      const dial = this.#r.dial(this.now);
      this.note("dial", dial?.url, dial?.webSocket);
    },
    connected: (kind, token) => this.connect(kind, token),
    unreachable: () => this.#r.disconnected(this.now, undefined, "no answer"),
    disconnected: () => this.#r.disconnected(this.now, this.#conn, "dropped"),
    receive: (bytes) => this.#r.receive(this.now, this.#conn, bytesOf(bytes)),
    poll: () => this.#r.poll(this.now),
    frame: () => this.frame(),
    input: ([dx, aim, fire, dash]) => this.#r.setInput(this.#r.session!.game.input("stick"), { dx, aim, fire, dash }),
    set: (name, [dx, dy, kick, power]) => this.#r.setInput(this.#r.session!.game.input(name), { dx, dy, kick, power }),
    fade: (kind, duration) => this.#r.settings.fades.set(this.#r.session!.game.kind(kind), duration),
    onInput: (stick) => {
      this.#offInput = this.#r.callbacks.onInput.add(() => {
        this.note("onInput");
        this.#calls.input(stick);
      });
    },
    offInput: () => this.#offInput(),
    closeOnInput: () => this.#r.callbacks.onInput.add(() => this.#r.close()),
    send: (name, n) => this.send(name, n),
    prediction: (on) => {
      this.#r.settings.predicts = on;
    },
    interpolation: (on) => {
      this.#r.settings.interpolates = on;
    },
    reset: () => this.#r.session!.view.resetClock(),
    suspend: () => this.note("saved", this.#r.suspend() ?? null),
    close: () => {
      const leave = this.#r.close();
      if (!leave) return;
      this.note("reliable", leave.envelope);
      this.note("leave", leave.url);
    },
    readings: () => {
      const r = this.#r;
      r.dispatch(this.now);
      this.note("readings", r.session!.clock.wall(this.now) ?? 0, r.seat.zone, r.seat.playerId, r.deadline);
      const { bytesByKind, ...stats } = r.stats(this.now);
      this.note("bytes", bytesByKind);
      this.notes.push(["stats", named(stats)]);
    },
  };

  get stats() {
    return this.#r.stats(this.now);
  }

  play(elapsed: number, congested: boolean, call: string, args: Loose[]) {
    this.now = (this.now + elapsed) as Instant;
    this.#congested = congested;
    this.#calls[call](...args);
    this.#r.dispatch(this.now);
  }

  load(saved: Uint8Array, built: JoinOptions & WishOptions, clientId: number) {
    const { note } = this;
    // With the least back-off, it is ready to dial whenever Go's was.
    const host = {
      url: "url",
      clientId,
      choosesTransport: true,
      random: () => 0,
      warn: (text: string) => note("warned", text),
      onError: (error: unknown) => note("thrown", `${error}`),
    };
    const r = new Replica(this.now, readWish(built), built, host);
    r.restore(saved);
    const { install, kinds, events } = this.#cast;
    install(r.steps);
    r.callbacks.onStatus.add((status) => {
      if (status === "closed") this.noteView();
      note("status", status);
    });
    r.callbacks.onEnter.add(() => note("enter"));
    r.callbacks.onLoaded.add(() => note("loaded"));
    r.callbacks.onMissed.add(() => note("missed"));
    r.callbacks.onQueue.add((status) => note("queue", status));
    r.callbacks.onRooms.add(() => note("rooms", r.listed.rooms, r.listed.more));
    r.stepsVersion.onOutdated(() => note("outdated"));
    r.callbacks.onSnapshot.add((s) => note("snapshot", s.id, s.repaired));
    r.callbacks.onArrival.add((s) => note("arrival", s.id));
    for (const kind of kinds) {
      r.callbacks.onChange.add(({ id, why, was }, entity) => note(why, kind, id, was, entity), kind);
      r.callbacks.onCorrection.add((id, size) => note("corrected", kind, id, size), kind);
    }
    for (const name of events) {
      r.callbacks.onEvent.add((...args) => note(name, ...args), name);
      r.callbacks.onWithdrawn.add((...args) => note(`un${name}`, ...args), name);
    }
    for (const name of ["chat", "wave", "goto"]) r.callbacks.onMessage.add((...args) => note(name, ...args), name);
    this.#r = r;
  }

  connect(kind: Conn["kind"], token: string) {
    const twin = this;
    const conn: Conn = {
      kind,
      droppedDatagrams: 0,
      get congested() {
        return twin.#congested;
      },
      sendDatagram: (bytes) => this.note("datagram", bytes),
      sendReliable: (bytes) => this.note("reliable", bytes),
      close: () => this.note("close"),
    };
    this.#r.connected(this.now, conn, token);
    if (this.#r.socket.conn === conn) this.#conn = conn;
  }

  frame() {
    this.#r.frame(this.now);
    this.noteView();
  }

  noteView() {
    const { session } = this.#r;
    if (!session?.view.frame) return;
    const { view, drawn, controlled } = session;
    this.note("drawn", view.frame!.time, drawn.predictedTime, controlled, ...this.#cast.view(session));
  }

  send(name: string, n: number) {
    const r = this.#r;
    const { now, note } = this;
    const requester = {
      resolve: (reply: Loose) => note("reply", reply),
      reject: (e: Loose) => note("failed", e.message, e.code === "refused", e.code === "outcome_unknown"),
    };
    try {
      if (name === "ask") r.send(r.session!.game.request(name), { n }, now, requester);
      else r.send(r.session!.game.message(name), { n }, (now - 5) as Instant);
    } catch (error) {
      requester.reject(error as Error);
    }
  }
}

const recording: Loose[][] = gunzipSync(readFileSync(new URL("../../testdata/twin.jsonl.gz", import.meta.url)))
  .toString()
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test("every frame, callback and packet is the Go client's", () => {
  // The recording lists a call's arrival before its other notes.
  const arrivalsFirst = (notes: Loose[][]) => notes.toSorted((a, b) => +(b[0] === "arrival") - +(a[0] === "arrival"));
  const twin = new Twin();
  let frames = 0;
  let episode = "the ships";
  for (const [elapsed, congested, [call, ...args], ...notes] of recording) {
    if (call === "episode") episode = args[0];
    twin.play(elapsed, congested, call, args);
    const [got, want] = [twin.notes.splice(0), notes].map((list) => arrivalsFirst(list).map(comparable));
    expect(snap(got, want), `${episode}: ${call} at ${twin.now} ms`).toEqual(want);
    if (call === "frame") frames++;
  }
  expect(frames).toBeGreaterThan(2000);
});

test("alone with a ball on a clean link, there is no correction at all", () => {
  // The server's packets are from the recording, so time is virtual. An episode begins with the load before its name.
  const start = recording.findIndex(([, , [call, name]]) => call === "episode" && name === "alone with the ball");
  const end = recording.findIndex(([, , [call]], i) => i > start && call === "load");
  const twin = new Twin();
  for (const [elapsed, congested, [call, ...args]] of recording.slice(start - 1, end)) {
    twin.play(elapsed, congested, call, args);
  }
  expect(twin.notes.filter(([what]) => what === "kick").length).toBeGreaterThan(3);
  expect(twin.stats.replays).toBeGreaterThan(100);
  expect(twin.stats).toMatchObject({ corrections: 0, withdrawn: 0 });
});
