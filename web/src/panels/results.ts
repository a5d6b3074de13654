/** An answer's large figures, charts and report: for the odds, a simulation and real rolls. */

import { svgFile } from "../charts/figure.ts";
import { isProjected, layOut } from "../charts/layout.ts";
import { button, byId, download, fileName, h } from "../dom.ts";
import type { Answer, Chart, Table } from "../engine/protocol.ts";
import { announce } from "../status.ts";
import { onThemeChange } from "../theme.ts";
import { titleOf, type Work } from "../work.ts";
import { headingOf } from "./heading.ts";
import { tableOf } from "./table.ts";

export class Results {
  private shown?: { answer: Answer; charts: Chart[] };
  private readonly charts = h("div", { className: "charts" });
  private width = 0;

  constructor(private readonly parent: HTMLElement) {
    onThemeChange(() => this.draw());
    addEventListener("resize", () => isProjected() && this.draw());
    new ResizeObserver(() => {
      if (parent.clientWidth !== this.width) requestAnimationFrame(() => this.draw());
    }).observe(parent);
  }

  get answer(): Answer | undefined {
    return this.shown?.answer;
  }

  /** An answer is on its way. The room is held, so that the page does not jump between two. */
  expect(mayShowOld: boolean) {
    this.parent.style.minHeight = `${this.parent.offsetHeight}px`;
    this.parent.ariaBusy = "true";
    if (mayShowOld) return;
    this.shown = undefined;
    this.parent.replaceChildren();
  }

  say(message: Node) {
    this.shown = undefined;
    this.settle(message);
  }

  /** An answer that is still growing has no downloads. `action` goes beside the large figures. */
  show(answer: Answer, work: Work, csv?: (() => void) | "growing", action?: Node | false) {
    const charts = answer.charts[work.view] ?? answer.charts.any ?? [];
    this.shown = { answer, charts };
    byId<HTMLFieldSetElement>("views").disabled = "any" in answer.charts;
    const { source } = work;
    const saveSvg = () => {
      const title = answer.title || (source.trim().includes("\n") ? "" : titleOf(source));
      const file = svgFile([title, answer.settings], charts);
      download(fileName(titleOf(source), "svg"), "image/svg+xml", file);
    };
    const notes = answer.notes.map((note) => h("p", {}, note));
    const details = h("details", { className: "notes" }, h("summary", {}, "In full"), ...notes);
    const downloads = h(
      "div",
      { className: "toolbar" },
      typeof csv === "function" && button("Download CSV", csv),
      charts.length > 0 && button("Download SVG", saveSvg),
    );
    this.settle(
      headingOf(answer, source),
      ...(answer.headlines.length
        ? [h("div", { className: "lead" }, headlinesOf(answer), action)]
        : []),
      this.charts,
      ...(notes.length ? [details] : []),
      h("div", { className: "report" }, ...summaryFirst(answer.report).map(blockOf)),
      ...(csv === "growing" ? [] : [downloads]),
    );
    this.draw();
    if (csv !== "growing")
      announce(answer.headlines.map((each) => `${each.label} ${each.text}`).join(", "));
  }

  private settle(...content: Node[]) {
    this.parent.replaceChildren(...content);
    this.parent.ariaBusy = "false";
    requestAnimationFrame(() => {
      if (this.parent.ariaBusy === "false") this.parent.style.minHeight = "";
    });
  }

  private draw() {
    this.width = this.parent.clientWidth;
    if (this.shown && this.width) layOut(this.shown.charts, this.charts);
  }
}

function headlinesOf({ headlines }: Answer): HTMLElement {
  const figures = headlines.map(({ label, text, detail }) =>
    h("div", {}, h("dt", {}, label), h("dd", {}, h("strong", {}, text), h("small", {}, detail))),
  );
  return h("dl", { className: "headlines" }, ...figures);
}

/** A terminal is read from its end, and a page from its top: the table of results goes last. */
function summaryFirst(report: Answer["report"]): Answer["report"] {
  const isList = (block: string | Table) =>
    typeof block !== "string" && /^(result\b.*|at \w+)$/.test(block.header[0] ?? "");
  const hasHeadings = report.some((block) => typeof block === "string" && block.endsWith(":"));
  const lists = report.filter(isList);
  return lists.length === 1 && !hasHeadings
    ? [...report.filter((block) => !isList(block)), ...lists]
    : report;
}

function blockOf(block: string | Table): HTMLElement {
  return typeof block === "string" ? h("p", {}, block) : tableOf(block);
}
