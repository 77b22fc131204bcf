import { byId } from "./dom.ts";

/** The colours of ages, which are in milliseconds. They darken with age, so they read without colour vision too. */
export const bands = [
  { under: 50, colour: "#d9fff0", label: "under 50 ms" },
  { under: 150, colour: "#4fdc9a", label: "150 ms" },
  { under: 400, colour: "#3aa5e0", label: "400 ms" },
  { under: 1000, colour: "#8a63e8", label: "1 s" },
  { under: Infinity, colour: "#c22f5c", label: "older" },
];

/** Returns the index of an age's band. */
export const bandOf = (age: number) => bands.findIndex(({ under }) => age < under);

/** Fills in the legend, and returns the switch that turns the colours on. */
export function setUpLegend(): HTMLInputElement {
  const legend = byId("legend");
  for (const { colour, label } of bands) {
    const item = document.createElement("li");
    item.textContent = label;
    item.style.setProperty("--colour", colour);
    legend.append(item);
  }
  const byAge = byId<HTMLInputElement>("ages");
  const showLegend = () => {
    legend.style.visibility = byAge.checked ? "" : "hidden";
  };
  byAge.onchange = showLegend;
  showLegend();
  return byAge;
}
