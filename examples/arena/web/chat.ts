import type { Client } from "tactus-netcode";
import { addRow, byId, element, nameOf } from "./dom.ts";
import type { Arena } from "./game.ts";

const chatRows = 8;

/** Tells this player alone something, among the lines of chat. */
export const tell = (text: string) => addRow("lines", chatRows, element("em", text));

export function setUpChat(client: Client<Arena>, signal: AbortSignal): void {
  const words = byId<HTMLInputElement>("words");
  client.onMessage("line", ({ from, text, sentAt }) => {
    const time = new Date(sentAt).toLocaleTimeString([], { timeStyle: "short" });
    addRow("lines", chatRows, element("small", time), " ", nameOf(from), " ", element("span", text));
  });
  const onKey = (e: KeyboardEvent) => {
    if (e.key === "Escape") words.blur();
    if (e.key !== "Enter" || e.target !== document.body) return;
    e.preventDefault();
    words.focus();
  };
  addEventListener("keydown", onKey, { signal });
  signal.addEventListener("abort", () => byId("lines").replaceChildren());
  byId("chat").onsubmit = (e) => {
    e.preventDefault();
    const text = words.value.trim();
    words.value = "";
    words.blur();
    if (!text) return;
    client.request("say", { text }).catch((refusal: Error) => {
      words.value ||= text;
      tell(`Not sent: ${refusal.message}`);
    });
  };
}
