import type { Loose } from "../loose.ts";
import type { AnyGame, Motion, Move, WorldStep } from "./types.ts";

/** What `tactus generate` writes: the steps by their input, the motions by their kind, and the world step. */
export interface GeneratedSteps {
  inputs: Record<string, Move<Loose, Loose, Loose>>;
  motions: Record<string, Motion<Loose, Loose>>;
  world?: WorldStep<Loose>;
}

/** The functions that the game has given. They are filed by name, which stays the same if the server's schema changes. */
export class StepFunctions {
  /** By the name of their input. */
  readonly moves: Map<string, Move<AnyGame, Loose, Loose>>;
  /** By the name of their kind. */
  readonly motions: Map<string, Motion<AnyGame, Loose>>;
  world: WorldStep | undefined;
  #generated: ReadonlySet<unknown>;

  constructor(generated?: GeneratedSteps) {
    this.moves = new Map(Object.entries(generated?.inputs ?? {}));
    this.motions = new Map(Object.entries(generated?.motions ?? {}));
    this.world = generated?.world;
    this.#generated = new Set([...this.moves.values(), ...this.motions.values(), this.world]);
  }

  /** Whether a function was translated from Go. One that was written by hand may do what Go's types forbid. */
  isGenerated(f: unknown): boolean {
    return this.#generated.has(f);
  }
}
