import { randomInt } from "node:crypto";
import { mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { messageOf } from "../errors.ts";

/** Bounds a file. */
const maxFileBytes = 256 << 20;
/** Bounds what waits for the disk. */
const maxWaitingBytes = 8 << 20;

/** Opens a new capture file in a directory, and returns its descriptor. */
export function openCapture(dir: string, executable: string): number {
  try {
    mkdirSync(dir, { recursive: true });
    return openSync(join(dir, `${executable}-client-${process.pid}-${randomInt(2 ** 32)}.jsonl`), "wx", 0o600);
  } catch (error) {
    throw new Error(`TACTUS_CAPTURE_DIR names a directory that cannot be written to: ${messageOf(error)}`);
  }
}

/** Returns a function that writes a line and never waits. A slow or full disk, or the file's limit, costs the line. */
export function lineWriter(file: Writable, dropped: () => void, limit = maxFileBytes): (line: string) => void {
  let size = 0;
  // A write's own callback counts its failure. Without a listener, the error would end the process.
  file.on("error", () => {});
  return (line) => {
    const length = Buffer.byteLength(line);
    if (!file.writable || file.writableLength > maxWaitingBytes || size + length > limit) return dropped();
    size += length;
    file.write(line, (error) => {
      if (error) dropped();
    });
  };
}
