import type { InputSequence, Tick } from "../clock/domains.ts";
import { guess, type Sampling } from "../clock/steering.ts";
import { CloseError } from "../errors.ts";
import { enforce, latch, neutralise, rises } from "../state/input.ts";
import type { Layout, Row } from "../state/layout.ts";
import { capture } from "../state/record.ts";
import type { InputReport } from "../wire/messages.ts";
import type { Claim } from "./batch.ts";
import { copyOf } from "./body.ts";
import { end } from "./connect.ts";
import type { Input } from "./game.ts";
import type { Mirror } from "./mirror.ts";
import type { Replica } from "./replica.ts";

/** The resolution of an input report, in parts of a millisecond. */
const earlinessUnits = 10;
const lastSequence = 2 ** 32 - 2;

interface Aim {
  record: Row;
  view: Claim;
}

/** What the game last set one type of input to. Its records are replaced, and never changed. */
export interface Control {
  value: Row;
  /** A press since the last tick, with what the player was aiming at and seeing then. */
  latched?: Aim;
}

export function newControl({ layout }: Input): Control {
  const value = layout.newRecord();
  neutralise(layout, value);
  return { value };
}

/** Sets what the coming ticks will sample. If it throws, the input stays as it was. */
export function setInput(r: Replica, { index, layout }: Input, value: unknown): void {
  const control = r.controls[index];
  const next = layout.newRecord();
  capture(layout, next, value, control.value);
  enforce(layout, next);
  const pressed = rises(layout, next, control.value);
  control.value = next;
  if (pressed) control.latched = aim(control, layout, r.world.view.claim);
}

/** What a tick would sample now: the input with any press that is latched, and the view that goes with it. */
function aim({ value, latched }: Control, layout: Layout, claim: Claim): Aim {
  const record = copyOf(layout, value);
  if (latched) latch(layout, record, latched.record);
  return { record, view: latched?.view ?? claim };
}

interface Pending extends Aim {
  tick: Tick;
  sequence: InputSequence;
  sampling: Sampling;
  reported?: boolean;
}

/** Keeps numbered inputs until a snapshot has their outcome. */
export class Sampler {
  /** The type that the server last had the player use. */
  input: Input | undefined;
  pending: Pending[] = [];
  /** The newest. */
  sequence = 0;
  acked = 0;
  /** The newest acknowledgement that came with the word that nothing changed. */
  quietAck = 0;
  steered = false;
}

/** Runs the pacer, and says whether there are new inputs to send. */
export function tickInputs(w: Mirror): boolean {
  const { r, predictor, sampler } = w;
  const { pacer, lead } = predictor;
  predictor.reconcile();
  const { synchronised, rtt, jitter } = w.estimator.stats();
  // An input sent before the first round trip would only be late.
  sampler.steered ||= synchronised && w.newest.tick > 0;
  if (!sampler.steered) return false;
  const bias = lead.bias(guess({ rtt, jitter }, pacer.interval()));
  pacer.steer(r.frameAt, { server: w.serverNow(r.frameAt), rtt, jitter, bias });
  const { first, n } = pacer.advance(r.frameAt);
  let sampled = false;
  for (let i = 0; i < n; i++) {
    predictor.tick = (first + i) as Tick;
    const fresh = !!sampler.input && r.link.status === "playing" && sample(w, sampler.input);
    predictor.predict(fresh);
    sampled ||= fresh;
  }
  if (n) for (const control of r.controls) control.latched = undefined;
  return sampled;
}

function sample({ r, sampler, predictor, view }: Mirror, { index, layout }: Input): boolean {
  const { pending } = sampler;
  const { tick } = predictor;
  if (sampler.sequence === lastSequence) {
    end(r, new CloseError("exhausted", "the session's input sequence is used up"));
    return false;
  }
  while (pending.length && tick - pending[0].tick > predictor.horizon()) pending.shift();
  const sequence = ++sampler.sequence as InputSequence;
  const control = r.controls[index];
  pending.push({ ...aim(control, layout, view.claim), tick, sequence, sampling: predictor.pacer.sampling(tick) });
  control.latched = undefined;
  r.counters.inputs++;
  return true;
}

/** Stops the repeating of what is acknowledged, and teaches the lead how early inputs came. */
export function receiveReport({ r, sampler, predictor }: Mirror, report: InputReport): void {
  const { pending } = sampler;
  const { acknowledgedSequence, newestAhead, earliness } = report;
  sampler.acked = Math.max(sampler.acked, acknowledgedSequence);
  if (!pending.length) return;
  const first = acknowledgedSequence + newestAhead - (earliness.length - 1) - pending[0].sequence;
  earliness.forEach((units, i) => {
    const input = pending[first + i];
    if (!input || input.reported) return;
    input.reported = true;
    const early = units / earlinessUnits;
    if (early < 0) r.counters.lateInputs++;
    predictor.lead.observe(r.now, input.sampling, early);
  });
}

/** Begins a new connection, on which the server has given up the inputs that it had not run. */
export function restart({ sampler, effects }: Mirror, acked: InputSequence): void {
  sampler.pending = [];
  sampler.sequence = sampler.acked = acked;
  effects.withdrawAfter(acked);
}
