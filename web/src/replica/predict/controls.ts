import type { Game, Input, Kind } from "../../game/game.ts";
import type { ViewClaim } from "../../protocol/batch.ts";
import { enforce, latch, neutralise, rises } from "../../state/input.ts";
import type { Layout, Row } from "../../state/layout.ts";
import { capture, copyOf } from "../../state/record.ts";

/** The time constant with which a correction fades from the screen. After three, 5% of it is left. */
const defaultFade = 80;
const fadeConstants = 3;

/** How each kind's corrections fade. It outlives a session, and a change of schema. */
export class Fades {
  #byKind = new Map<string, number>();

  /** Says how long it takes for 95% of a kind's correction to fade. */
  set({ name }: Kind, duration: number): void {
    if (!Number.isFinite(duration)) throw new RangeError(`the fade of "${name}" must be a number of milliseconds`);
    this.#byKind.set(name, Math.max(duration, 0) / fadeConstants);
  }

  timeConstant({ name }: Kind): number {
    return this.#byKind.get(name) ?? defaultFade;
  }
}

/** An input's value, and what the player was seeing when they gave it. */
export interface Reading {
  readonly record: Row;
  readonly view: ViewClaim;
}

interface Control {
  value: Row;
  /** A press since the last tick. It is kept, since the player may let go before a tick samples it. */
  pressed: Reading | undefined;
}

/** What the game last set each type of input to. It outlives a session, so a key stays held through a move. */
export class Controls {
  #byInput: Control[];

  constructor(game: Game) {
    this.#byInput = game.inputs.map(({ layout }) => {
      const value = layout.newRecord();
      neutralise(layout, value);
      return { value, pressed: undefined };
    });
  }

  /** Sets what the coming ticks will sample. If it throws, the input stays as it was. */
  set({ index, layout }: Input, value: unknown, view: ViewClaim): void {
    const control = this.#byInput[index];
    const next = layout.newRecord();
    capture(layout, next, value, control.value);
    enforce(layout, next);
    const isPress = rises(layout, next, control.value);
    control.value = next;
    if (isPress) control.pressed = read(control, layout, view);
  }

  /** Samples an input for a tick. A press goes to one tick only. */
  sample({ index, layout }: Input, view: ViewClaim): Reading {
    const control = this.#byInput[index];
    const reading = read(control, layout, view);
    control.pressed = undefined;
    return reading;
  }

  /** Forgets the presses that no tick took, so that they do not fire much later. */
  forgetPresses(): void {
    for (const control of this.#byInput) control.pressed = undefined;
  }
}

/** A press keeps the aim and the view of its own moment, so that a shot goes where the player saw it go. */
function read({ value, pressed }: Control, layout: Layout, view: ViewClaim): Reading {
  const record = copyOf(layout, value);
  if (pressed) latch(layout, record, pressed.record);
  return { record, view: pressed?.view ?? view };
}
