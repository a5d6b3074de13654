/** Real rolls, tested against the experiment as they are typed or pasted. */

import { button, byId, h } from "../dom.ts";
import type { Layout, Sheet, Update } from "../engine/protocol.ts";
import { note, noted } from "../notes.ts";
import { BLANK, UNTOLD } from "../work.ts";
import { type Bench, message, type Panel, problemWithRetry } from "./panel.ts";
import { Results } from "./results.ts";
import { sheetOf } from "./sheet.ts";

const TYPING_PAUSE = 250; // Milliseconds.
const ROLLS = "rollin.rolls";
const LAYOUT = "rollin.layout";
const OUTPUT = "rollin.output";
const PLAIN_DICE = ["d6", "2d6", "d20"];

export class FitPanel implements Panel {
  private readonly results = new Results(byId("fit-results"));
  private readonly rolls = byId<HTMLTextAreaElement>("rolls");
  private readonly sheet = byId("sheet");
  private readonly counts = byId<HTMLInputElement>("counts");
  private readonly by = byId<HTMLSelectElement>("by");
  private readonly afresh = byId("read-afresh");
  private readonly outputs = h("div", { className: "toolbar", role: "group", hidden: true });
  private output = noted(OUTPUT) ?? "";
  private layout = UNTOLD;
  private typing?: ReturnType<typeof setTimeout>;

  constructor(private readonly bench: Bench) {
    // A class's rolls take a lesson to gather, so this tab keeps them through a reload.
    this.rolls.value = noted(ROLLS) ?? "";
    this.tell(JSON.parse(noted(LAYOUT) ?? "{}"));
    this.rolls.oninput = () => {
      note(ROLLS, this.rolls.value);
      if (!this.rolls.value.trim()) this.tell(UNTOLD);
      this.results.expect(true);
      clearTimeout(this.typing);
      this.typing = setTimeout(() => bench.session.work.tab === "fit" && this.run(), TYPING_PAUSE);
    };
    this.outputs.ariaLabel = "What was rolled";
    this.sheet.before(this.outputs);
    this.counts.oninput = () => this.change({ counts: this.counts.checked });
    this.by.oninput = () => this.change({ by: this.by.value || null });
    this.afresh.onclick = () => this.change(UNTOLD);
  }

  forget() {
    this.outputs.hidden = true;
    this.sheet.replaceChildren();
    this.results.say(message(h("p", {}, "The verdict appears here, with a chart of the rolls.")));
  }

  refresh() {
    this.run();
  }

  run() {
    if (!this.rolls.value.trim()) {
      this.forget();
      this.bench.ask("read");
      return;
    }
    let hasSheet = false;
    const update = (update: Update) => {
      if (update.kind === "outputs") this.offerOutputs(update.names);
      if (update.kind === "sheet") this.show(update);
      hasSheet ||= update.kind === "sheet";
      if (update.kind === "answer") this.results.show(update, this.bench.session.work);
      if (update.kind !== "problem") return;
      if (!hasSheet) this.sheet.replaceChildren();
      this.results.say(message(problemWithRetry(update, this.bench.session, () => this.run())));
    };
    const { layout, output } = this;
    this.bench.ask("fit", { update }, { pasted: this.rolls.value, layout, output });
  }

  /** A first visit opens on an example that few have rolled, so plain dice are offered too. */
  private offerOutputs(names: string[]) {
    const hadFocus = this.outputs.contains(document.activeElement);
    const own = names.map((name) => {
      const pick = () => {
        this.output = name;
        note(OUTPUT, name);
        this.change({});
      };
      return Object.assign(button(name, pick), { ariaPressed: String(name === this.output) });
    });
    const plain = PLAIN_DICE.filter((source) => !names.includes(source)).map((source) =>
      button(source, () => this.bench.session.open({ ...BLANK, source, tab: "fit" })),
    );
    this.outputs.replaceChildren("Rolls of", ...own, "or of", ...plain);
    this.outputs.hidden = false;
    if (hadFocus) own[names.indexOf(this.output)]?.focus();
  }

  private tell(changes: Partial<Layout>) {
    this.layout = { ...this.layout, ...changes };
    note(LAYOUT, JSON.stringify(this.layout));
    this.counts.checked = this.layout.counts;
    this.afresh.hidden = JSON.stringify(this.layout) === JSON.stringify(UNTOLD);
    if (!this.by.options.length || !this.layout.by) this.offerGroups([]);
  }

  private change(changes: Partial<Layout>) {
    this.tell(changes);
    this.results.expect(true);
    this.run();
  }

  private show(sheet: Sheet) {
    const scrolled = this.sheet.querySelector(".table")?.scrollLeft ?? 0;
    const focused = this.sheet.querySelector(":focus")?.ariaLabel;
    this.sheet.replaceChildren(...sheetOf(sheet, this.layout, (to) => this.change(to)));
    this.sheet.querySelector(".table")?.scrollTo(scrolled, 0);
    this.sheet.querySelector<HTMLElement>(`[aria-label="${focused}"]`)?.focus();
    this.offerGroups(sheet.columns.filter(({ isUsed }) => !isUsed));
  }

  private offerGroups(columns: Sheet["columns"]) {
    const options = columns.map(({ letter, title, spec }) =>
      h("option", { value: spec }, `By ${title || `column ${letter}`}`),
    );
    this.by.replaceChildren(
      h("option", { value: "" }, "All as one"),
      h("option", { value: "column" }, "Each column"),
      ...options,
    );
    this.by.value = this.layout.by ?? "";
  }
}
