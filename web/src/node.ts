/** The client under Node, which also captures packets when `TACTUS_CAPTURE_DIR` is set. */

import { createWriteStream } from "node:fs";
import { basename } from "node:path";
import { captureTap } from "./capture/lines.ts";
import { lineWriter, openCapture } from "./capture/writer.ts";
import { type Client, connect as join } from "./client.ts";
import type { AnyGame, Game } from "./game/types.ts";
import type { ConnectOptions } from "./options.ts";

export * from "./index.ts";

/**
 * Joins a zone of the game at `url`. It resolves once the client is playing, and rejects with a `CloseError`.
 * Callbacks that are added before the next `await` miss nothing.
 */
export async function connect<G extends Game = AnyGame>(
  url: string | URL,
  options: ConnectOptions<G> = {},
): Promise<Client<G>> {
  const dir = process.env.TACTUS_CAPTURE_DIR;
  if (!dir) return join<G>(url, options);
  const executable = basename(process.argv[1] ?? "node");
  const file = createWriteStream("", { fd: openCapture(dir, executable) });
  let droppedCaptureLines = 0;
  const write = lineWriter(file, () => {
    droppedCaptureLines += 1;
  });
  try {
    const client = await join<G>(url, { ...options, tap: captureTap(executable, write) });
    const stats = client.stats.bind(client);
    client.stats = () => ({ ...stats(), droppedCaptureLines });
    client.onStatus((status) => {
      if (status === "closed") file.end();
    });
    return client;
  } catch (error) {
    file.end();
    throw error;
  }
}
