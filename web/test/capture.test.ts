import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { lineWriter } from "../src/capture/writer.ts";
import { connect } from "../src/node.ts";
import { startGo } from "./browser/harness.ts";

function captureTo(dir: string): void {
  vi.stubEnv("TACTUS_CAPTURE_DIR", dir);
  onTestFinished(() => void vi.unstubAllEnvs());
}

test("under Node, the variable captures each packet from hello to goodbye, and none of its contents", async () => {
  const server = await startGo("./internal/tests/twin/testdata/pond");
  onTestFinished(() => server.stop());
  const dir = mkdtempSync(join(tmpdir(), "tactus-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  captureTo(dir);
  const client = await connect(server.url, { WebSocket, token: "swordfish" });
  await client.waitSynchronised();
  expect(client.stats().droppedCaptureLines).toBe(0);
  client.close();

  const text = () => readFileSync(join(dir, readdirSync(dir)[0]), "utf8");
  await vi.waitUntil(() => /client_goodbye.*\n$/.test(text()), { timeout: 30_000 });
  const lines = text().trim().split("\n");
  expect(JSON.parse(lines[0])).toEqual({
    timestamp_unix_ms: expect.any(Number),
    executable: expect.any(String),
    direction: "out",
    transport: "websocket",
    packet: "client_hello",
    message_id: 2,
    payload_len: expect.any(Number),
  });
  expect(JSON.parse(lines[1])).toMatchObject({ direction: "in", packet: "server_welcome" });
  expect(text()).not.toContain("swordfish");
}, 300_000);

test("a directory that cannot be used is one clear error", async () => {
  captureTo(fileURLToPath(import.meta.url));
  await expect(connect("http://127.0.0.1:1")).rejects.toThrow("TACTUS_CAPTURE_DIR names a directory");
});

test("a stuck disk, a full one and the file's limit each cost lines, which are counted", async () => {
  const line = "x".repeat(2 ** 20);
  const disks: [Writable, number, number][] = [
    [new Writable({ write() {} }), Infinity, 11],
    [new Writable({ write: (_, __, done) => done(new Error("no space left")) }), Infinity, 20],
    [new Writable({ write: (_, __, done) => done() }), 5 * line.length, 15],
  ];
  for (const [disk, limit, want] of disks) {
    let dropped = 0;
    const write = lineWriter(disk, () => dropped++, limit);
    for (let i = 0; i < 20; i++) write(line);
    await vi.waitFor(() => expect(dropped).toBe(want));
  }
});
