/** The codes of a goodbye. docs/server.md says what each means, and a test holds this list to that page. */
export const closeCodes = [
  "version",
  "capability",
  "schema",
  "auth",
  "unavailable",
  "invalid",
  "no_zone",
  "full",
  "refused",
  "kicked",
  "replaced",
  "left",
  "malformed",
  "limit",
  "slow",
  "timeout",
  "unreachable",
  "exhausted",
  "closed",
  "failed",
  "shutdown",
] as const;

/** Says why a client was refused or has closed. A server of a later release may send a code that is not listed here. */
export type CloseCode = (typeof closeCodes)[number];
