/** What the tabs have in common. */

import { button, h } from "../dom.ts";
import type { Params } from "../editor/params.ts";
import type { Listener } from "../engine/engine.ts";
import type { Problem, Request } from "../engine/protocol.ts";
import type { Session } from "../session.ts";
import type { Work } from "../work.ts";

export interface Panel {
  /** The experiment has changed: whatever answers the old one must go. */
  forget(isNewText: boolean): void;
  /** It is in view, and the work has settled. */
  refresh(): void;
  /** In place of `refresh` when work has just been opened, to show what it showed before. */
  resume?(): void;
  /** Its main action. */
  run(): void;
}

/** The panels' way to the engine. The reading, controls and underlines follow each request. */
export interface Bench {
  session: Session;
  params: Params;
  ask(verb: Request["verb"], listener?: Listener, more?: Partial<Request>): void;
  /** This waits its turn, and no later request supersedes it. */
  errand(verb: Request["verb"], listener: Listener, more: Partial<Request>): void;
  stop(): void;
  saveOdds(work: Work): void;
}

const OF_SEED = "of-seed";

/** The seed or the generator has changed, so what was said against them no longer holds. */
export function withdrawSeedProblems() {
  for (const each of document.querySelectorAll(`.${OF_SEED}`)) each.remove();
}

export function message(...content: (Node | false)[]): HTMLElement {
  return h("div", { className: "message" }, ...content);
}

export function problemText({ message, hint, isOfSeed }: Problem): HTMLElement {
  return h(
    "p",
    { className: isOfSeed ? OF_SEED : "" },
    h("strong", {}, message),
    hint && h("span", { className: "hint" }, `Hint: ${hint}`),
  );
}

/** A problem, with a button that raises the experiment's limit and calls `retry`, if time ran out. */
export function problemWithRetry(problem: Problem, session: Session, retry: () => void): Node {
  if (!problem.longer) return problemText(problem);
  return h("div", {}, problemText(problem), tryLonger(problem.longer, session, retry));
}

export function tryLonger(seconds: number, session: Session, retry: () => void): HTMLElement {
  return button(`Try for up to ${seconds / 60} minutes`, () => {
    session.change({ seconds });
    retry();
  });
}

/** Its content is made when it is first opened. */
export function folded(summary: (Node | string)[], content: () => Node[]): HTMLElement {
  const details = h("details", {}, h("summary", {}, ...summary));
  details.addEventListener("toggle", () => details.append(...content()), { once: true });
  return details;
}
