/** A grid: shaded by a figure, or for a strategy, with a colour for each option. */

import * as Plot from "@observablehq/plot";
import type { Heat } from "../engine/protocol.ts";
import { cut, type Drawing, type Look, room, spaced } from "./drawing.ts";

type Cell = Heat["cells"][number];

const PALE_AND_DEEP = ["#cfe1f2", "#0a4a90"];
const WIDEST_CELL = 110; // Pixels.

export function heat(chart: Heat, look: Look): Drawing {
  const { down, across, measure, cells } = chart;
  const { fill, isDeep, key, color } = chart.key.length ? byOption(chart) : byFigure(chart, look);
  const marginLeft = 24 + room(down.labels);
  const wide = Math.min(WIDEST_CELL, (look.width - marginLeft - 8) / across.labels.length);
  const share = (look.isFitted ? look.height - 50 : 520) / down.labels.length;
  const tall = Math.max(3, Math.min(chart.key.length ? 26 : 44, wide, share));
  const fitting = cells.filter(({ text }) => tall >= 13 && text.length * 6.4 + 2 <= wide);
  // An option's colour stands in for a label that does not fit, but figures show all or none.
  const labelled = chart.key.length || fitting.length === cells.length ? fitting : [];
  const at = { x: "column", y: "row" };
  const title = ({ row, column, text }: Cell) =>
    `${down.title} ${down.labels[row]}, ${across.title} ${across.labels[column]}: ${text.slice(0, 200)}`;
  const axis = ({ labels, title }: Heat["down"], size: number, needed: number) =>
    ({
      type: "band",
      domain: [...labels.keys()],
      ticks: spaced(labels, size, needed),
      tickFormat: (place: number) => cut(labels[place] ?? ""),
      tickSize: 0,
      label: title,
      round: false,
      padding: tall < 8 ? 0 : 0.04,
    }) as const;
  const options: Plot.PlotOptions = {
    height: 50 + tall * down.labels.length,
    marginTop: 42,
    marginBottom: 8,
    marginRight: look.width - marginLeft - wide * across.labels.length,
    marginLeft,
    x: { ...axis(across, wide, room(across.labels) - 8), axis: "top" },
    y: axis(down, tall, 14),
    color,
    marks: [
      Plot.cell(cells, { ...at, fill, shapeRendering: "crispEdges" }),
      ...[false, true].map((deep) =>
        Plot.text(
          labelled.filter((cell) => isDeep(cell) === deep),
          {
            ...at,
            text: "text",
            fontSize: 11,
            fill: deep ? "white" : "black",
          },
        ),
      ),
      Plot.tip(cells, Plot.pointer({ ...at, title })),
    ],
  };
  const axes = [down.title, across.title].filter(Boolean).join(" and ");
  const kind = chart.key.length ? "A grid of the best" : "A heat map of the";
  return { options, key, description: `${kind} ${measure.title} for each ${axes}` };
}

function byOption({ key, cells }: Heat) {
  const used = new Set(cells.map(({ y }) => y));
  return {
    fill: ({ y }: Cell) => key[y ?? 0]?.[1],
    isDeep: () => false,
    key: key.filter((_, at) => used.has(at)).map(([name, colour]) => ({ name, colour, mark: "■" })),
    color: { type: "identity" } as const,
  };
}

function byFigure({ cells, measure }: Heat, { isDark }: Look) {
  const heights = cells.flatMap(({ y }) => y ?? []);
  const least = heights.reduce(
    (a, b) => Math.min(a, b),
    measure.scale === "percent" ? 0 : Infinity,
  );
  const most = heights.reduce((a, b) => Math.max(a, b), -Infinity);
  const size = ({ y }: Cell) => (most > least ? ((y ?? least) - least) / (most - least) : 1);
  // The largest stand out most from the page.
  const fill = (cell: Cell) => (isDark ? 1 - size(cell) : size(cell));
  const [low = "", high = ""] = isDark ? PALE_AND_DEEP.toReversed() : PALE_AND_DEEP;
  const end = (figure: number) => cells.find(({ y }) => y === figure)?.text.slice(0, 24) ?? "0%";
  const key = [
    { name: `${measure.title} from ${end(least)}`, colour: low, mark: "■" },
    { name: `to ${end(most)}`, colour: high, mark: "■" },
  ];
  const color: Plot.ScaleOptions = { scheme: "blues", domain: [-0.08, 1.12] };
  return { fill, isDeep: (cell: Cell) => fill(cell) > 0.72, key, color };
}
