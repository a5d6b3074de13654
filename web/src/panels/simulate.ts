/** Trials whose counts grow on the chart, beside the exact odds. */

import { byId, h } from "../dom.ts";
import { save } from "../downloads.ts";
import type { Answer, Problem, Request, Table, Update } from "../engine/protocol.ts";
import { type Bench, message, type Panel, problemWithRetry } from "./panel.ts";
import { Results } from "./results.ts";

/** A slow run shows one trial more at each step, and later this share more. */
const SLOW_GROWTH = 0.06;
const SLOW_STEP = 140; // Milliseconds.

export class SimulatePanel implements Panel {
  private readonly results = new Results(byId("simulate-results"));
  private readonly button = byId<HTMLButtonElement>("simulate-run");
  private isRunning = false;
  /** What the seed's control held when the latest run began. */
  private seedTyped = "";
  private nextStep?: ReturnType<typeof setTimeout>;

  constructor(private readonly bench: Bench) {
    this.button.onclick = () => (this.isRunning ? this.stop() : this.run());
  }

  forget() {
    this.setRunning(false);
    this.say(h("p", {}, "Simulate rolls the experiment many times, and counts what comes up."));
  }

  refresh() {
    this.leave();
    this.redraw();
    this.bench.ask("read");
  }

  /** A link to a simulation shows the trials that its sender saw. */
  resume() {
    const { ran } = this.bench.session.work;
    if (ran) this.start({ seed: ran });
    else this.refresh();
  }

  /** The view changes only the chart, so the trials can go on. */
  redraw(answer: Answer | undefined = this.results.answer) {
    const csv = answer?.csv;
    if (!answer || !csv) return;
    const { work } = this.bench.session;
    this.results.show(answer, work, this.isRunning ? "growing" : () => save(work, "csv", csv));
  }

  run() {
    this.bench.session.change({ ran: "" });
    this.start({});
  }

  /** A run stops when its tab is left. */
  leave() {
    if (this.isRunning) this.stop();
  }

  /** A control that the run depends on has changed, which may have mended its problem. */
  outdate() {
    this.leave();
    if (!this.results.answer) this.forget();
  }

  /** Other figures are wanted over time, so the trials in view are run again to get them. */
  follow() {
    const seed = this.results.answer?.seed;
    if (seed) this.start(this.bench.session.work.seed === this.seedTyped ? { seed } : {});
  }

  private start(dice: Partial<Request>) {
    const { slowly, trials, seed } = this.bench.session.work;
    this.seedTyped = seed;
    this.setRunning(true);
    this.say(h("p", { className: "working" }, "Rolling…"));
    this.step(dice, slowly ? 1 : Number.POSITIVE_INFINITY, Number(trials.replace(/[,_\s]/g, "")));
  }

  /** The first trials of a seed never change, so a slow run just asks for more of them each time. */
  private step(dice: Partial<Request>, count: number, all: number) {
    const isLast = !(count < all);
    const due = performance.now() + SLOW_STEP;
    let seed: string | undefined;
    const update = (update: Update) => {
      if (update.kind === "answer") {
        seed = update.seed;
        this.redraw(update);
      }
      // A few trials may all fail a `given`. Any other problem comes again at the last step.
      if (update.kind === "problem" && isLast) this.refuse(update);
    };
    const done = () => {
      if (isLast) return this.finish(seed);
      const next = seed ? Math.ceil(count * (1 + SLOW_GROWTH)) : 10 * count;
      const onward = () =>
        this.step(seed ? { seed } : dice, this.bench.session.work.slowly ? next : all, all);
      this.nextStep = setTimeout(onward, seed ? due - performance.now() : 0);
    };
    const plain = { fractions: false, everyRow: false, view: "exactly" } as const;
    const more = { ...plain, ...dice, ...(!isLast && { trials: String(count) }) };
    this.bench.ask("sim", { update, done }, more);
  }

  private refuse(problem: Problem) {
    if (problem.rule) this.say(h("p", {}, "No trials yet: see the note under the rule."));
    else this.say(problemWithRetry(problem, this.bench.session, () => this.run()));
  }

  private finish(seed?: string) {
    this.setRunning(false);
    this.redraw();
    if (seed) this.bench.session.change({ ran: seed });
  }

  private stop() {
    this.bench.stop();
    this.setRunning(false);
    const { answer } = this.results;
    const stopped = (block: string | Table) =>
      typeof block === "string" ? block.replace(/^so far,/, "stopped after") : block;
    if (answer) this.redraw({ ...answer, report: answer.report.map(stopped) });
    else this.say(h("p", {}, "Stopped."));
  }

  private say(content: Node) {
    this.results.say(message(content));
  }

  private setRunning(isRunning: boolean) {
    clearTimeout(this.nextStep);
    this.isRunning = isRunning;
    this.button.textContent = isRunning ? "Stop" : "Simulate";
  }
}
