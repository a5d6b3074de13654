/** The exact odds, which follow the text as it is typed. */

import { button, byId, h } from "../dom.ts";
import type { Update } from "../engine/protocol.ts";
import type { Tab } from "../work.ts";
import { type Bench, message, type Panel, problemWithRetry } from "./panel.ts";
import { Results } from "./results.ts";

const SLOW_AFTER = 300; // Milliseconds.

export class OddsPanel implements Panel {
  private readonly results = new Results(byId("odds-results"));
  private waiting?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly bench: Bench,
    private readonly runIn: (tab: Tab) => void,
  ) {}

  private readonly simulate = () => this.runIn("simulate");
  private readonly play = () => this.runIn("roll");

  /** While a slider moves, the last answer stays for a moment, faded. */
  forget(isNewText: boolean) {
    this.results.expect(!isNewText);
    this.waiting ??= setTimeout(() => this.showWorking(), SLOW_AFTER);
  }

  refresh(drawsAll = false) {
    this.forget(false);
    if (this.bench.session.work.source.trim()) {
      this.bench.ask("odds", { update: (update) => this.update(update, drawsAll) }, { drawsAll });
    } else {
      this.say(h("p", {}, "Type some dice, and their odds appear here."));
    }
  }

  run() {
    this.refresh();
  }

  private update(update: Update, drawsAll: boolean) {
    const { session } = this.bench;
    const { work } = session;
    if (update.kind === "answer") {
      this.stopWaiting();
      const draw = update.canDrawMore && button("Draw the strategy", () => this.refresh(true));
      const play = h(
        "div",
        { className: "toolbar" },
        draw,
        button("Play it", this.play, "primary"),
      );
      const csv = update.isTooLongForCsv ? undefined : () => this.bench.saveOdds(work);
      this.results.show(update, work, csv, update.isGame && play);
    } else if (update.kind === "problem") {
      const shown = problemWithRetry(update, session, () => this.refresh(drawsAll));
      if (update.isTooLarge) this.say(shown, button("Simulate it", this.simulate, "primary"));
      else if (update.rule) this.say(h("p", {}, "No odds yet: see the note under the rule."));
      else if (update.longer || !update.stretch) this.say(shown);
      else this.say(h("p", {}, "No odds yet: see the note under the text."));
    }
  }

  private showWorking() {
    const simulate = button("Simulate it", this.simulate);
    const stop = () => {
      this.bench.stop();
      const again = button("Try again", () => this.refresh());
      this.say(h("p", {}, "Stopped."), again, simulate);
      again.focus();
    };
    this.say(
      h("p", { className: "working" }, "Working out the odds…"),
      button("Stop", stop),
      simulate,
    );
  }

  private say(...content: Node[]) {
    this.stopWaiting();
    this.results.say(message(...content));
  }

  private stopWaiting() {
    clearTimeout(this.waiting);
    this.waiting = undefined;
  }
}
