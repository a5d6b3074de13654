/** A report's table. Its first column stays in view while the others scroll. */

import { h } from "../dom.ts";
import type { Table } from "../engine/protocol.ts";

const LONG = 24; // Characters. A longer figure or name wraps.
const MOST_IN_A_ROW = 6;
const TINY_CHANCE = /^<?\d(\.\d+)?e-\d+%$/;

export function tableOf({ header, rows, bars }: Table): HTMLElement {
  const [only, ...others] = rows;
  if (only && !others.length && header.length > MOST_IN_A_ROW) return wrapped(header, only);
  const barCell = (...bar: Node[]) => bars.length > 0 && h("td", { className: "bars" }, ...bar);
  const body = rows.map(([first, ...cells], at) => {
    const bar = h("div", { className: "bar" });
    bar.style.width = `${100 * (bars[at] ?? 0)}%`;
    return h(
      "tr",
      {},
      h("th", { scope: "row", className: lengthOf(first) }, first),
      ...cells.map(cellOf),
      barCell(bar),
    );
  });
  const names = header.map((name) => (name ? h("th", { scope: "col" }, name) : h("td")));
  const head = h("thead", {}, h("tr", {}, ...names, barCell()));
  const table = h("table", {}, head, h("tbody", {}, ...body));
  table.style.setProperty("--figures", String(header.length - 1));
  return h("div", { className: "table", tabIndex: 0 }, table);
}

/** One long row, such as the quantiles, goes on to further lines where it does not fit. */
function wrapped(header: string[], row: string[]): HTMLElement {
  const pairs = header.map((name, at) => h("div", {}, h("dt", {}, name), h("dd", {}, row[at])));
  return h("dl", { className: "pairs" }, ...pairs);
}

function cellOf(text: string): HTMLElement {
  if (TINY_CHANCE.test(text)) return h("td", { title: text }, "<0.001%");
  return h("td", { className: lengthOf(text) }, text);
}

function lengthOf(text = ""): string {
  return text.length > LONG ? "long" : "";
}
