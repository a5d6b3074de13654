/** Series along an axis, as options for Observable Plot. */

import * as Plot from "@observablehq/plot";
import type { Axis, Mark, Plotted, Series } from "../engine/protocol.ts";
import { cut, type Drawing, type Look, room, spaced } from "./drawing.ts";

// The first seven are after Okabe and Ito's, which colour-blind readers can tell apart. Twelve
// colours and five shapes give sixty different lines.
const ON_LIGHT =
  "0072b2 d55e00 009e73 cc79a7 e69f00 56b4e9 444444 6a3d9a 8c564b 7f8c00 c2185b 008b9a";
const ON_DARK =
  "56b4e9 e69f00 2fc79b e591bf f0e442 ff7f3f dddddd b39ddb c9a27e a5c94f ff6f91 4dd8e6";
const SHAPES = [
  ["circle", "●"],
  ["square", "■"],
  ["triangle", "▲"],
  ["diamond2", "◆"],
  ["cross", "✚"],
] as const;
const KEY_MARKS = { bars: "■", dots: "●", dashes: "┄", faint: "―", band: "▒", line: "", steps: "" };
const MOST_DOTS = 60;
const INK = -1;

const percent = (share: number) => `${Number((share * 100).toPrecision(3))}%`;
const count = (at: number) => (Number.isInteger(at) ? at.toLocaleString("en") : "");
const gapsIn = (places: number[]) => places.slice(1).map((place, at) => place - (places[at] ?? 0));
const shapeOf = ({ colour }: Series) => SHAPES[colour % SHAPES.length] ?? SHAPES[0];

function colourOf({ colour }: Series, { isDark }: Look): string {
  const palette = (isDark ? ON_DARK : ON_LIGHT).split(" ");
  if (colour === INK) return isDark ? "#ffffff" : "#000000";
  return `#${palette[colour % palette.length]}`;
}

export function plot(chart: Plotted, look: Look): Drawing {
  const { series, x, y, is_sideways } = chart;
  const key = series
    .filter(({ name }) => name)
    .map((each) => ({
      name: each.name,
      colour: colourOf(each, look),
      mark: KEY_MARKS[each.style] || shapeOf(each)[1],
    }));
  const hasBars = series.some(({ style }) => style === "bars");
  const fromZero = hasBars || (y.scale === "percent" && x.scale !== "log");
  const marks = [
    ...series.flatMap((each) => marksOf(each, chart, look)),
    fromZero && (is_sideways ? Plot.ruleX([0]) : Plot.ruleY([0])),
    tip(chart),
  ].filter((mark) => mark !== false);
  const options = { ...(is_sideways ? sideways(chart, look) : upright(chart, look)), marks };
  return { options, key, description: `A chart of the ${y.title} for each ${x.title || "output"}` };
}

function measureScale({ title, scale, span }: Axis, marks: Mark[]) {
  // Counts have no more ticks than there are whole numbers.
  const top = Math.max(1, ...(scale === "count" ? marks : []).map(({ y, high }) => high ?? y ?? 0));
  const ticks = scale === "count" ? Math.min(6, Math.floor(top)) : undefined;
  const tickFormat = scale === "percent" ? percent : scale === "count" ? count : undefined;
  return {
    label: title,
    ticks,
    tickFormat,
    domain: span,
    grid: true,
    labelArrow: false,
    nice: !span,
  };
}

function upright({ x, y, series }: Plotted, { width, height, isFitted }: Look): Plot.PlotOptions {
  const marks = series.flatMap((each) => each.marks);
  const areWhole = marks.every((mark) => !mark.label || Number.isInteger(mark.x));
  const number = (at: number) =>
    areWhole && !Number.isInteger(at) ? "" : Math.abs(at) < 1e9 ? String(at) : at.toExponential(1);
  const needed = room(marks.map(({ label }) => label.replace(/\.\..*/, "")));
  const scale: Plot.ScaleOptions = x.labels.length
    ? {
        domain: [-0.5, x.labels.length - 0.5],
        ticks: spaced(x.labels, (width - 60) / x.labels.length, room(x.labels)),
        tickFormat: (at) => cut(x.labels[at] ?? ""),
      }
    : x.scale === "log"
      ? { type: "log", ticks: 4 }
      : {
          tickFormat: number,
          tickSpacing: Math.max(36, Math.min(90, needed + 12)),
          inset: x.span ? 0 : 10,
          domain: x.span,
        };
  return {
    height: Math.min(height, Math.max(230, width * (isFitted ? 0.9 : 0.5))),
    marginTop: 28,
    marginLeft: 52,
    marginBottom: 40,
    x: {
      ...scale,
      tickSize: 0,
      tickPadding: 8,
      label: x.title,
      labelAnchor: "center",
      labelArrow: false,
    },
    y: measureScale(y, marks),
  };
}

/** Text and truths lie down the side, where there is room to read them. */
function sideways(
  { x: { labels }, y, series }: Plotted,
  { width, height, isFitted }: Look,
): Plot.PlotOptions {
  const bars = series.filter(({ style }) => style === "bars").length;
  const wanted = 60 + labels.length * (bars > 1 ? 14 + 16 * bars : 36);
  const scale = measureScale(
    y,
    series.flatMap(({ marks }) => marks),
  );
  return {
    height: isFitted ? Math.max(60 + 12 * labels.length, Math.min(height, wanted)) : wanted,
    marginLeft: Math.min(width / 2.5, room(labels)),
    marginRight: 24,
    marginBottom: 40,
    x: { ...scale, ticks: Math.min(scale.ticks ?? 5, width < 500 ? 3 : 5), labelAnchor: "center" },
    y: {
      domain: [labels.length - 0.5, -0.5],
      ticks: [...labels.keys()],
      tickFormat: (at) => cut(labels[at] ?? ""),
      tickSize: 0,
      label: null,
    },
  };
}

/** Gives `x` and `y`, with any suffix, the other way round on a chart that lies on its side. */
function turned<Options extends object>({ is_sideways }: Plotted, options: Options): Options {
  const swap = (name: string) =>
    name.replace(/^[xy](?=\d?$)/, (axis) => (axis === "x" ? "y" : "x"));
  const entries = Object.entries(options).map(([name, value]) => [swap(name), value]);
  return is_sideways ? Object.fromEntries(entries) : options;
}

function marksOf(series: Series, chart: Plotted, look: Look): Plot.Markish[] {
  const { style, marks } = series;
  const colour = colourOf(series, look);
  const { middle, half } = slotOf(series, chart);
  const x = (mark: Mark) => mark.x + middle;
  const isFew = marks.length <= MOST_DOTS;
  const dots = (shown: Mark[], more: Plot.DotOptions = {}) =>
    Plot.dot(
      shown,
      turned(chart, {
        x,
        y: "y",
        fill: colour,
        symbol: shapeOf(series)[0],
        r: isFew ? 3.5 : 1.5,
        ...more,
      }),
    );
  const line = (more: Plot.LineOptions) =>
    Plot.line(marks, {
      x,
      y: (mark) => mark.y ?? Number.NaN,
      stroke: colour,
      strokeWidth: 2,
      ...more,
    });
  if (style === "band") {
    return [Plot.areaY(marks, { x, y1: "low", y2: "high", fill: colour, fillOpacity: 0.2 })];
  }
  if (style === "dashes") return [line({ strokeDasharray: "6 4" })];
  if (style === "faint") return [line({ strokeWidth: 1, strokeOpacity: 0.6 })];

  // A figure that cannot be placed has a bar for its range, or a triangle at its lower bound.
  const ranged = marks.filter((mark) => mark.high !== undefined && (isFew || mark.y === undefined));
  const bounded = marks.filter((mark) => mark.y === undefined && mark.high === undefined);
  const stroke = style === "bars" ? "currentColor" : colour;
  const doubts = [
    Plot.link(ranged, turned(chart, { x1: x, x2: x, y1: "low", y2: "high", stroke })),
    dots(bounded, { y: "low", symbol: "triangle" }),
  ];
  if (style === "dots") return [dots(marks), ...doubts];
  if (style === "bars") {
    const sides = { x1: (mark: Mark) => x(mark) - half, x2: (mark: Mark) => x(mark) + half };
    const outline = { stroke: colour, strokeWidth: 0.5 }; // So that the thinnest bar still shows.
    return [
      Plot.rect(marks, turned(chart, { ...sides, y1: 0, y2: "y", fill: colour, ...outline })),
      ...doubts,
    ];
  }
  // Across a gap in the results, a slope would show chances that no result has.
  const [first, last] = [marks[0], marks.at(-1)];
  const hasGaps = style === "steps" && new Set(gapsIn(marks.map(x)).map(Math.fround)).size > 1;
  const stairs = (first?.y ?? 0) > (last?.y ?? 0) ? "step-before" : "step-after";
  return [
    line({ curve: hasGaps ? stairs : "linear" }),
    dots(isFew && chart.x.scale !== "log" ? marks : []),
    ...doubts,
  ];
}

/** Bars of several series stand side by side, and a series of dots stands on the bars that it matches. */
function slotOf(own: Series, { series, x }: Plotted): { middle: number; half: number } {
  const bars = series.filter(({ style }) => style === "bars");
  const places = [...new Set(bars.flatMap(({ marks }) => marks.map((mark) => mark.x)))].sort(
    (a, b) => a - b,
  );
  const gaps = gapsIn(places);
  const gap = x.labels.length || !gaps.length ? 1 : Math.min(...gaps);
  const width = (0.8 * gap) / Math.max(1, bars.length);
  const at = bars.findIndex(({ colour }) => colour === own.colour);
  return { middle: at < 0 ? 0 : (at - (bars.length - 1) / 2) * width, half: width / 2 };
}

/** One tip for each place along the axis, with every series' figure there. */
function tip(chart: Plotted): Plot.Markish {
  const places = new Map<number, { x: number; y: number; title: string }>();
  for (const { name, style, marks } of chart.series) {
    for (const { x, y, low, label, text } of style === "faint" ? [] : marks) {
      if (!text) continue;
      const place = places.get(x) ?? { x, y: y ?? low ?? 0, title: label };
      const title = `${place.title}\n${name && `${name}: `}${text.slice(0, 200)}`;
      places.set(x, { x, y: Math.max(place.y, y ?? place.y), title });
    }
  }
  const pointer = chart.is_sideways ? Plot.pointerY : Plot.pointerX;
  const options = turned(chart, { x: "x", y: "y", title: "title", lineWidth: 24, maxRadius: 80 });
  return Plot.tip([...places.values()], pointer(options));
}
