/** A sheet of real rolls as it was read, with the counted cells marked. */

import { button, h } from "../dom.ts";
import type { Layout, Sheet } from "../engine/protocol.ts";

/** The first tap chooses one column alone. Each later tap adds a column, or takes it away. */
export function sheetOf(sheet: Sheet, layout: Layout, change: (to: Partial<Layout>) => void) {
  const tap = (place: number) => {
    const stays = (isUsed: boolean) => isUsed && layout.column.length > 0;
    const chosen = sheet.columns.filter(({ isUsed }, at) => stays(isUsed) !== (at === place));
    change({ column: chosen.map(({ spec }) => spec) });
  };
  const heads = sheet.columns.map(({ letter, isUsed }, at) => {
    const head = button(letter, () => tap(at));
    Object.assign(head, { ariaLabel: `Column ${letter}`, ariaPressed: String(isUsed) });
    return h("th", { scope: "col" }, head);
  });
  const rows = sheet.lines.map(({ number, cells, counted }) => {
    const isTitle = cells.length === 1 && !counted.length && heads.length > 1;
    const shown = cells.map((text, at) =>
      h(
        "td",
        isTitle ? { colSpan: heads.length } : {},
        counted.includes(at) ? h("mark", {}, text) : text,
      ),
    );
    return h("tr", {}, h("th", { scope: "row" }, String(number)), ...shown);
  });
  const table = h(
    "table",
    {},
    h("thead", {}, h("tr", {}, h("td"), ...heads)),
    h("tbody", {}, ...rows),
  );
  const offers = sheet.offers.map(({ reading, layout }) => button(reading, () => change(layout)));
  const cut = sheet.isCutShort ? " Only the start of the sheet is shown." : "";
  return [
    h("div", { className: "table", tabIndex: 0 }, table),
    h("p", {}, sheet.account, " ", h("small", {}, `Tap a letter to choose its column.${cut}`)),
    h("div", { className: "toolbar", hidden: !offers.length }, ...offers),
  ];
}
