// Colyseus's transport on each runtime. Each is imported only where it runs, so that neither takes the other's memory.
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { enqueueClientRaw, type Transport } from "@colyseus/core";

/** A transport, and its URL once it listens. */
type Listener = { transport: Transport; url(): string };

export async function onNode(pemFile: string | undefined): Promise<Listener> {
  const { WebSocketTransport } = await import("@colyseus/ws-transport");
  const pem = pemFile && readFileSync(pemFile);
  const server = pem ? https.createServer({ key: pem, cert: pem }) : http.createServer();
  return {
    transport: new WebSocketTransport({ server }),
    url: () => `${pem ? "https" : "http"}://127.0.0.1:${(server.address() as AddressInfo).port}`,
  };
}

export async function onBun(): Promise<Listener> {
  const { BunWebSockets, WebSocketClient } = await import("@colyseus/bun-websockets");
  // This transport was written for core 0.17. In 0.18 a client queues its frames through core's helper.
  WebSocketClient.prototype.enqueueRaw = function (data, options) {
    enqueueClientRaw(this, data, options);
  };
  const transport = new BunWebSockets();
  // It has no public way to tell which port it was given.
  const inside = transport as unknown as { _server: { port: number } };
  return { transport, url: () => `http://127.0.0.1:${inside._server.port}` };
}
