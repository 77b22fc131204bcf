import { style } from "./style.ts";
import type { Row } from "./text.ts";

function make<K extends keyof HTMLElementTagNameMap>(tag: K, className: string, ...children: (Node | string)[]) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

const filler = (list: HTMLElement) => (rows: Row[]) =>
  list.replaceChildren(
    ...rows.map(([label, value, remark = ""]) =>
      make("div", "", make("span", "", label), make("b", "", `${value}`), make("small", "", remark)),
    ),
  );

/** Builds the panel's elements, in a shadow tree that the page's CSS cannot reach. */
export function layOut(open: boolean) {
  const headline = make("b", "");
  const trip = make("span", "trip");
  const verdict = make("p", "verdict");
  const timelines = make("div", "timelines");
  const figures = make("div", "pairs");
  const kinds = make("div", "pairs");
  const counters = make("div", "pairs");
  const graph = make("canvas", "");
  graph.title = "The last 10 s: how long after its tick each snapshot arrived. One above the line came too late.";
  const keys = ["arrival", "render clock", "server lag", "lost"].map((key) => make("span", "", key));
  const saveTrace = make("button", "", "Save trace");
  saveTrace.title = "This link's delays and losses, for tactus sim --trace";
  const saveCapture = make("button", "", "Save capture");
  saveCapture.title = "A line for each recent packet, for tactus capture";
  const byKind = make("details", "more", make("summary", "", "Bytes by kind"), kinds);
  const more = make("details", "more", make("summary", "", "More counters"), counters);
  const buttons = make("div", "buttons", saveTrace, saveCapture);
  const legend = make("div", "legend", ...keys);
  const body = make("div", "body", verdict, timelines, graph, legend, figures, byKind, more, buttons);
  const fold = make("details", "fold", make("summary", "", headline, trip), body);
  fold.open = open;

  const host = document.createElement("tactus-panel");
  const root = host.attachShadow({ mode: "open" });
  // Unlike a style element, a constructed sheet needs nothing of a page's content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(style);
  root.adoptedStyleSheets = [sheet];
  root.append(fold);
  // A click on the panel is not the game's, and leaves the keyboard with the game.
  for (const type of ["pointerdown", "mousedown", "touchstart", "click", "wheel"]) {
    host.addEventListener(type, (event) => event.stopPropagation(), { passive: true });
  }
  fold.onmousedown = (event) => event.preventDefault();
  const fillers = {
    timelines: filler(timelines),
    figures: filler(figures),
    kinds: filler(kinds),
    counters: filler(counters),
  };
  return { host, fold, headline, trip, verdict, graph, saveTrace, saveCapture, ...fillers };
}

/** Has the browser save a file. */
export function download(name: string, parts: string[]): void {
  const href = URL.createObjectURL(new Blob(parts));
  const link = document.createElement("a");
  link.href = href;
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
