import type { Loose } from "../loose.ts";
import type { StepFunctions } from "./functions.ts";
import type { Game, Kind } from "./game.ts";
import type { Entities } from "./step.ts";
import type { EntityId, Step } from "./types.ts";

/** What the world step runs on: a client's prediction of the members. */
export interface World extends Entities {
  /** Calls a member's own step or motion. It returns false if the function has ended the member's life. */
  callOwn(id: EntityId, f: (step: Step, entity: Loose, input: Loose) => unknown, input?: Loose): boolean;
  /** Calls the world's function. */
  callWorld(f: (step: Step) => void): void;
}

/**
 * Runs one tick of the world step. First each member takes its own step or motion, if it has one, by kind and oldest
 * first. Then the world's function runs.
 */
export function runWorld(game: Game, functions: StepFunctions, world: World): void {
  for (const kind of game.members) {
    if (!hasOwnStep(game, functions, kind)) continue;
    for (const [id] of world.all(kind)) stepMember(functions, world, kind, id);
  }
  world.callWorld(functions.world!);
}

function hasOwnStep({ inputs }: Game, { moves, motions }: StepFunctions, kind: Kind): boolean {
  return motions.has(kind.name) || inputs.some((input) => input.kind === kind && moves.has(input.name));
}

function stepMember({ moves, motions }: StepFunctions, world: World, kind: Kind, id: EntityId): void {
  const input = world.steering(kind, id);
  if (input) {
    const move = moves.get(input.name);
    if (move) world.callOwn(id, move, world.input(id));
    return;
  }
  const motion = motions.get(kind.name);
  if (!motion) return;
  const alive = world.callOwn(id, motion);
  if (!alive) world.despawn(kind, id);
}
