/** The note under the text: a mistake in it, or else that AnyDice would read it otherwise. */

import { button, byId, h } from "../dom.ts";
import type { Engine } from "../engine/engine.ts";
import type { Problem, Update } from "../engine/protocol.ts";
import { problemText } from "../panels/panel.ts";
import type { Session } from "../session.ts";
import { BLANK, requestFor } from "../work.ts";
import type { Editor } from "./editor.ts";

export class Margin {
  private mistake?: Problem;
  private offer?: Problem;
  private isCompared = false;

  constructor(
    private readonly editor: Editor,
    private readonly session: Session,
    private readonly engine: Engine,
  ) {}

  /** The text or its notation has changed. */
  forget() {
    [this.mistake, this.offer, this.isCompared] = [undefined, undefined, false];
    this.draw();
  }

  show(mistake?: Problem) {
    this.mistake = mistake;
    this.editor.underline(mistake);
    this.draw();
  }

  /** Call this after each request, which supersedes a comparison that is not yet made. */
  compare() {
    const { work } = this.session;
    if (this.isCompared || work.dialect !== BLANK.dialect || !work.source.includes("output"))
      return;
    const update = (update: Update) => {
      if (update.kind !== "problem" || !update.readAs) return;
      this.offer = update;
      this.draw();
    };
    const done = () => {
      this.isCompared = true;
    };
    this.engine.addAside(requestFor(work, "compare"), { update, done });
  }

  private draw() {
    const problem = this.mistake ?? this.offer;
    const dialect = problem?.readAs ?? this.offer?.readAs;
    const readAs = () => {
      this.session.change({ dialect });
      byId("dialect").focus();
    };
    const name = dialect === BLANK.dialect ? "Rollin" : "AnyDice";
    const line =
      problem?.stretch && h("small", {}, `Line ${this.editor.lineAt(problem.stretch[0])}`);
    byId("problem").replaceChildren(
      ...(line ? [line] : []),
      ...(problem ? [problemText(problem)] : []),
      ...(dialect ? [button(`Read it as ${name}`, readAs, "primary")] : []),
    );
  }
}
