export const colours = {
  ink: "#e6edf7",
  dim: "#94a3bd",
  line: "#2a3550",
  good: "#4ade80",
  bad: "#fb7185",
  arrival: "#38bdf8",
  server: "#fbbf24",
  frame: "#5b6b8c",
};

const { ink, dim, line, good, bad, arrival, server } = colours;

// A page's rules reach only the host, so nothing is inherited from it, and only the fold takes the pointer.
export const style = `
:host { all: initial; position: fixed; top: 8px; right: 8px; z-index: 2147483647; pointer-events: none; --state: ${bad}; }
:host([data-cause=none]) { --state: ${good}; }
:host([data-cause=unknown]) { --state: ${dim}; }
.fold {
  all: initial; display: block; direction: ltr; pointer-events: auto; color-scheme: dark; color: ${ink};
  font: 12px/1.35 system-ui, sans-serif; font-variant-numeric: tabular-nums;
  background: #0d1322f0; border: 1px solid ${line}; border-radius: 13px; overflow: hidden auto; overscroll-behavior: contain;
}
.fold[open] { width: min(320px, 100vw - 18px); max-height: calc(100dvh - 18px); }
summary { cursor: pointer; user-select: none; -webkit-user-select: none; }
.fold > summary { display: flex; align-items: center; gap: 7px; padding: 4px 11px; white-space: nowrap; }
.fold > summary::-webkit-details-marker { display: none; }
.fold > summary::before { content: ""; width: 8px; height: 8px; border-radius: 50%; background: var(--state); }
.fold[open] > summary { padding: 9px 12px; }
.fold[open] > summary::after { content: "×"; font-size: 16px; line-height: 1; color: ${dim}; }
.trip { margin-left: auto; color: ${dim}; }
.body { display: grid; gap: 10px; padding: 0 12px 12px; }
.verdict { margin: 0; padding: 7px 9px; min-height: 2.7em; white-space: pre-line; overflow-wrap: anywhere; background: #ffffff0d; border-left: 3px solid var(--state); border-radius: 4px; }
.timelines { display: grid; grid-template-columns: repeat(3, 1fr); text-align: center; }
.timelines div { display: grid; }
.timelines div + div { border-left: 1px solid ${line}; }
.timelines b { font-size: 16px; }
.pairs { display: grid; grid-template-columns: 1fr 1fr; gap: 2px 18px; }
.pairs div { display: flex; justify-content: space-between; white-space: nowrap; }
.pairs small { display: none; }
b { font-weight: 600; }
div > span, small, .more summary { color: ${dim}; }
.more .pairs { margin-top: 4px; }
canvas { display: block; width: 100%; height: 128px; }
.legend { display: flex; justify-content: space-between; margin-top: -4px; font-size: 10px; }
.legend span::before { content: ""; display: inline-block; vertical-align: middle; width: 6px; height: 6px; margin-right: 4px; background: ${arrival}; }
.legend :nth-child(2)::before { width: 10px; height: 2px; background: ${ink}; }
.legend :nth-child(3)::before { background: ${server}; }
.legend :nth-child(4)::before { background: ${bad}; }
.buttons { display: flex; gap: 8px; }
button { flex: 1; padding: 6px; font: inherit; color: inherit; cursor: pointer; background: #1b2540; border: 1px solid ${line}; border-radius: 6px; }
button:hover, :focus-visible { border-color: ${arrival}; }
button:disabled { opacity: 0.5; cursor: default; }
@media (max-width: 640px) { .fold:not([open]) b { display: none; } }
`;
