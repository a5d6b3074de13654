/** A chart in the page, and as a file. */

import * as Plot from "@observablehq/plot";
import { h, svg } from "../dom.ts";
import type { Chart, Panels } from "../engine/protocol.ts";
import type { Drawing, Look } from "./drawing.ts";
import { heat } from "./heat.ts";
import { plot } from "./plots.ts";

const FILE_WIDTH = 720;
const LINE = 22;
const [NARROWEST_PANEL, LOWEST_PANEL, PANEL_HEIGHT] = [210, 120, 180]; // Pixels.
/** As much as fits on a line of the file, broken at a space where there is one. */
const ONE_LINE = /\S.{0,78}(?=\s|$)|\S{79}/gu;

/** A chart has one part with no name, or a part for each of its panels. */
function partsOf(chart: Chart, look: Look): (Drawing & { name: string })[] {
  if (chart.kind === "heat") return [{ ...heat(chart, look), name: "" }];
  if (chart.kind === "plot") return [{ ...plot(chart, look), name: "" }];
  return chart.plots.map((each, at) => {
    const [drawing, name = ""] = [plot(each, look), chart.names[at]];
    return { ...drawing, name, description: `${drawing.description} of ${name}` };
  });
}

function keyOf(parts: Drawing[]): Drawing["key"] {
  return [...new Map(parts.flatMap(({ key }) => key).map((each) => [each.name, each])).values()];
}

/** How many panels go across, and the look of each. */
function panelled({ plots }: Panels, look: Look): [columns: number, Look] {
  const most = Math.max(1, Math.floor(look.width / NARROWEST_PANEL));
  const rows = Math.ceil(plots.length / (look.isFitted ? most : Math.min(2, most)));
  const columns = Math.ceil(plots.length / rows);
  const height = look.isFitted
    ? Math.max(LOWEST_PANEL, look.height / rows - 1.5 * LINE)
    : PANEL_HEIGHT;
  return [columns, { ...look, width: Math.floor(look.width / columns), height }];
}

function plotted({ options, description }: Drawing, width: number): Element {
  const made = Plot.plot({
    ...options,
    width,
    style: { fontSize: "12px" },
    ariaLabel: description,
  });
  made.setAttribute("role", "img");
  // The table beside it has the figures, so its parts need no names of their own.
  for (const part of made.querySelectorAll("[aria-label]")) part.removeAttribute("aria-label");
  return made;
}

export function figureOf(chart: Chart, whole: Look): HTMLElement {
  const [columns, look] = chart.kind === "panels" ? panelled(chart, whole) : [1, whole];
  const parts = partsOf(chart, look);
  const key = keyOf(parts).map(({ name, colour, mark }) => {
    const swatch = h("span", { ariaHidden: "true" }, mark);
    swatch.style.color = colour;
    return h("li", {}, swatch, name);
  });
  const drawn = parts.map((part) =>
    h("div", {}, part.name && h("strong", {}, part.name), plotted(part, look.width)),
  );
  const body = h("div", { className: "parts" }, ...drawn);
  body.style.setProperty("--columns", String(columns));
  const caption = chart.note && h("figcaption", { className: chart.kind }, chart.note);
  return h(
    "figure",
    {},
    chart.kind === "heat" && caption,
    key.length > 0 && h("ul", { className: "key" }, ...key),
    body,
    chart.kind !== "heat" && caption,
  );
}

/** All the charts on white, under the headings, and each under its key. */
export function svgFile(headings: string[], charts: Chart[]): string {
  const file = svg("svg", { "font-family": "system-ui, sans-serif", color: "#000000" });
  file.append(svg("rect", { width: "100%", height: "100%", fill: "#ffffff" }));
  let y = 8;
  const put = (text: string, fill: string, x: number, size = 13) =>
    file.appendChild(svg("text", { x, y, fill, "font-size": size })).append(text);
  const write = (text: string, fill: string, x = 16, size = 13) => {
    for (const line of text.match(ONE_LINE) ?? []) {
      y += LINE;
      put(line, fill, x, size);
    }
  };
  for (const heading of headings) write(heading, "#000000", 16, 15);
  for (const chart of charts) {
    const height = chart.kind === "panels" ? PANEL_HEIGHT : 340;
    const parts = partsOf(chart, { width: FILE_WIDTH, height, isDark: false });
    for (const { name, colour, mark } of keyOf(parts)) {
      write(name, "#000000", 36);
      put(mark, colour, 16);
    }
    for (const part of parts) {
      write(part.name, "#000000");
      const made = file.appendChild(plotted(part, FILE_WIDTH));
      made.setAttribute("y", String(y + 8));
      y += Number(made.getAttribute("height"));
    }
    write(chart.note, "#555555");
  }
  file.setAttribute("viewBox", `0 0 ${FILE_WIDTH} ${y + 20}`);
  file.setAttribute("width", String(FILE_WIDTH));
  // XML cannot hold a control character, even escaped.
  return new XMLSerializer().serializeToString(file).replace(/[\p{Cc}\ufffe\uffff]/gu, " ");
}
