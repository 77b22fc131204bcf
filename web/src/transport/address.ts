import { CloseError } from "../errors.ts";

/**
 * Reads a game's URL as people type it. In a page, one without a scheme is relative to the page unless it starts with
 * a host and a port. The result is http or https, and has no fragment.
 */
export function parseURL(typed: string | URL): URL {
  const page = globalThis.location?.href;
  let text = `${typed}`.trim().replace(/^ws(s?:\/\/)/i, "http$1");
  const hasScheme = /^\w+:\/\//.test(text);
  const startsWithHost = page ? /^[^/?#]*:\d/.test(text) : /^[^/]/.test(text);
  if (!hasScheme && startsWithHost) {
    text = `http://${text.replace(/^:/, "localhost:")}`;
  }
  try {
    const url = new URL(text, page);
    url.hash = "";
    if (/^https?:/.test(url.protocol)) return url;
  } catch {
    // The error below says more than the parser's.
  }
  throw new CloseError("unreachable", `"${typed}" is not a game's URL, such as http://localhost:8080`);
}

/** A game's URL without its query. */
export const addressOf = (game: URL, origin = game.origin): string => origin + game.pathname.replace(/\/+$/, "");

/** Returns the URL of one of the server's routes under the game's, with the same query. */
export const under = (game: URL, route: string, origin?: string): string =>
  `${addressOf(game, origin)}/tactus/${route}${game.search}`;
