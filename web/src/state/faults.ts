import { MalformedError } from "../wire/wire.ts";

/** Makes the error for a bad field. `path` is like "ship.pos.x". */
export type FieldFault = (path: string, fault: string) => Error;

/** For a field that came from the peer. */
export const malformedField: FieldFault = (path, fault) => new MalformedError(`field ${path} ${fault}`);

/** For a field that the game or its schema gave. */
export const invalidField: FieldFault = (path, fault) => new RangeError(`field ${path} ${fault}`);
