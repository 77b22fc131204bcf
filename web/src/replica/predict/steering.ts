import type { Game } from "../../game/game.ts";
import type { Loose } from "../../loose.ts";
import type { Relayed } from "../../protocol/relay.ts";
import { enforce, fade } from "../../state/input.ts";
import type { Row } from "../../state/layout.ts";
import { load, set } from "../../state/record.ts";

/** Guesses the inputs of other players. */
export class Steering {
  /** By input. */
  #scratch: Row[];

  constructor(game: Game) {
    this.#scratch = game.inputs.map(({ layout }) => layout.newRecord());
  }

  /** A member's input some ticks after the snapshot that relayed them. Past the last that is known, that one fades. */
  guess({ input, records }: Relayed, ticks: number, rate: number): Loose {
    const { layout, index } = input;
    const record = this.#scratch[index];
    const known = Math.min(ticks, records.length - 1);
    set(layout, record, records[known]);
    if (ticks > known) fade(layout, record, (1000 * (ticks - known)) / rate);
    // A step may rely on a declared range, even that of a field which has faded or was kept secret.
    enforce(layout, record);
    return load(layout, record);
  }
}
