/** One roll at a time, with a history. A lab asks its questions here, and a game its choices. */

import { button, byId, h } from "../dom.ts";
import type { Rolled, Update } from "../engine/protocol.ts";
import { announce } from "../status.ts";
import { isLab, type Work } from "../work.ts";
import { choiceForm, isGame, latestNews } from "./game.ts";
import { type Bench, folded, message, type Panel, problemWithRetry } from "./panel.ts";
import { isWaiting, outcomeOf, questionForm, shown } from "./rolled.ts";
import { type Dice, keep, keyOf, unfinished } from "./unfinished.ts";

const MOST_KEPT = 50;
const DOUBLE_TAP = 450; // Milliseconds. A second tap so soon after a move was meant for the first.
const STOP_AFTER = 300; // Milliseconds. Until then, a second click is a second roll.

/** How far a run has come. */
interface Run {
  work: Work;
  answers: string[];
  rolled: Rolled;
}

export class RollPanel implements Panel {
  private readonly now = byId("roll-now");
  private readonly history = byId("roll-history");
  private readonly button = byId<HTMLButtonElement>("roll-run");
  private latest?: Run;
  private slow?: ReturnType<typeof setTimeout>;
  private isSlow = false;
  private movedAt = Number.NEGATIVE_INFINITY;
  private settling?: ReturnType<typeof setTimeout>;

  constructor(private readonly bench: Bench) {
    this.button.onclick = () => (this.isSlow ? this.stop() : this.run());
    byId("roll-clear").onclick = () => this.history.replaceChildren();
    Object.assign(this.now, { role: "group", ariaLabel: "This roll" });
    const ignore = (event: Event) => this.now.ariaDisabled && event.stopPropagation();
    this.now.addEventListener("click", ignore, { capture: true });
  }

  forget() {
    const { work } = this.bench.session;
    if (this.latest?.rolled.game && keyOf(this.latest.work) === keyOf(work)) {
      return this.setRunning(false); // Only a rule of thumb has changed.
    }
    const invitation = isGame(work.source)
      ? "This is a game. You make its choices, and Rollin says what each one cost."
      : "Roll runs the experiment once, and shows every die.";
    this.end(h("p", {}, invitation));
  }

  refresh() {
    if (this.slow) this.forget();
    if (this.latest || !this.resumed()) this.bench.ask("read");
  }

  /** A run that waits for an answer stays. Only "Start again" ends it. */
  run() {
    if (this.latest && isWaiting(this.latest.rolled)) this.focusQuestion();
    else if (!this.resumed()) this.play([]);
  }

  /** Plays this work's unfinished run up to where it was, if it has one. */
  private resumed(): boolean {
    const run = unfinished(this.bench.session.work);
    if (run) this.play(run.answers, run.dice);
    return Boolean(run);
  }

  /** A run that has begun on one seed cannot go on under controls that name another. */
  checkDice() {
    const { latest } = this;
    const { work } = this.bench.session;
    if (!latest?.rolled.hasRolled || hasSameDice(latest.work, work)) return;
    if (!isWaiting(latest.rolled)) {
      // A lab's output follows the controls, so that two platforms are easy to compare.
      if (!latest.rolled.game && isLab(work.source) && work.tab === "roll")
        this.play(latest.answers, {});
      return;
    }
    if (this.slow) this.bench.stop();
    this.end(h("p", {}, "The seed or the generator has changed. Your run is kept below."));
    if (work.tab === "roll") this.resumed();
  }

  /** `dice` are those of the run that these answers carry on. Without them, it is a new run. */
  private play(answers: string[], dice?: Partial<Dice>) {
    const { work } = this.bench.session;
    const update = (update: Update) => {
      if (update.kind === "problem")
        this.end(problemWithRetry(update, this.bench.session, () => this.play(answers, dice)));
      if (update.kind !== "rolled") return;
      if (!dice) this.putAway();
      this.show({ work, answers, rolled: update });
    };
    this.setRunning(true);
    this.bench.ask("roll", { update, done: () => this.setRunning(false) }, { ...dice, answers });
  }

  private stop() {
    this.bench.stop();
    if (this.latest?.rolled.game?.choice) this.setRunning(false);
    else this.end(h("p", {}, "Stopped."));
  }

  private setRunning(isRunning: boolean) {
    const showStop = (isSlow: boolean) => {
      this.isSlow = isSlow;
      const game = this.latest?.rolled.game;
      const start = isGame(this.bench.session.work.source)
        ? game
          ? "Play again"
          : "Play"
        : "Roll";
      this.button.textContent = isSlow ? "Stop" : start;
      this.button.style.display = game?.choice && !isSlow ? "none" : "";
      // A game in progress stays in view while its next move is worked out.
      if (isSlow && !this.latest?.rolled.game?.choice) {
        this.now.replaceChildren(message(h("p", { className: "working" }, "Working…")));
      }
    };
    clearTimeout(this.slow);
    showStop(false);
    if (!isRunning) this.settle();
    this.slow = isRunning ? setTimeout(() => showStop(true), STOP_AFTER) : undefined;
  }

  /** The board takes no tap from a move until its outcome has been shown for a moment. */
  private move(answers: string[], dice: Partial<Dice>) {
    this.movedAt = performance.now();
    clearTimeout(this.settling);
    this.now.ariaDisabled = "true";
    this.play(answers, dice);
  }

  private settle() {
    clearTimeout(this.settling);
    const wait = this.movedAt + DOUBLE_TAP - performance.now();
    this.settling = setTimeout(() => this.now.removeAttribute("aria-disabled"), wait);
  }

  private end(reason: Node) {
    this.putAway();
    this.setRunning(false);
    this.now.replaceChildren(message(reason));
  }

  /** The run in view goes into the history, where an unfinished one can be taken up again. */
  private putAway() {
    const run = this.latest;
    this.latest = undefined;
    if (!run) return;
    const { rolled, answers } = run;
    if (isWaiting(rolled) && !rolled.hasRolled && !answers.length) return; // Nothing has happened.
    const takeUp = () => {
      entry.remove();
      this.takeUp(run);
    };
    const entry = folded([h("strong", {}, outcomeOf(rolled)), h("span", {}, rolled.title)], () => [
      ...shown(rolled),
      ...(isWaiting(rolled) ? [button("Continue", takeUp)] : []),
    ]);
    this.history.prepend(entry);
    this.history.children[MOST_KEPT]?.remove();
  }

  private takeUp(run: Run) {
    const { session } = this.bench;
    const { rng, seed } = run.work;
    if (this.slow) this.bench.stop();
    this.putAway();
    if (keyOf(run.work) !== keyOf({ ...session.work, rng, seed })) session.open(run.work);
    else if (!hasSameDice(run.work, session.work)) session.change({ rng, seed });
    if (this.slow) this.bench.stop(); // It was being played up to there again.
    this.show(run);
  }

  private show(run: Run) {
    const { rolled, answers } = run;
    const { question, game, rng, seed } = rolled;
    const hadFocus = this.now.contains(document.activeElement);
    const dice = rolled.hasRolled ? { rng, seed } : {};
    const startAgain = button("Start again", () => {
      if (game && answers.length && !confirm("End this game, and start a new one?")) return;
      keep(run.work);
      this.putAway();
      this.play([]);
    });
    const taken = typeof question?.refused === "string" ? answers.slice(0, -1) : answers;
    const form = question
      ? questionForm(question, (text) => this.play([...taken, text], dice), startAgain)
      : game?.choice && choiceForm(game.choice, (text) => this.move([...taken, text], dice));
    const undo = button("Undo", () => this.move(answers.slice(0, -1), dice));
    undo.disabled = !answers.length;
    const tools = h("div", { className: "toolbar" }, undo, form && startAgain);
    this.latest = run;
    this.setRunning(false);
    this.now.replaceChildren(...(game ? [tools] : []), ...shown(rolled, form));
    const isBegun = form && (rolled.hasRolled || taken.length > 0);
    keep(run.work, isBegun ? { answers: taken, dice } : undefined, Boolean(game));
    const screen = this.now.querySelector<HTMLElement>(".screen");
    if (form || game) screen?.scrollTo(0, screen.scrollHeight);
    announce(game ? latestNews(game) : outcomeOf(rolled));
    if (form) this.focusQuestion();
    // The keyboard does not go to Roll, where one more Enter would put this run away.
    else if (hadFocus) screen?.focus({ preventScroll: true });
    this.now.querySelector(".playing")?.scrollIntoView({ block: "nearest" });
    this.checkDice(); // The controls may have changed while the engine was at work.
  }

  private focusQuestion() {
    this.now.querySelector<HTMLElement>(".question :is(input, button)")?.focus();
  }
}

function hasSameDice(one: Dice, other: Dice): boolean {
  return one.rng === other.rng && one.seed === other.seed;
}
