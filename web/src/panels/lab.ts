/** What the Roll tab adds for a lab: its task above, and a check of pasted output below. */

import { button, byId, h } from "../dom.ts";
import type { Params } from "../editor/params.ts";
import type { Checked, Update } from "../engine/protocol.ts";
import { titleOf, type Work } from "../work.ts";
import { type Bench, problemText } from "./panel.ts";

/** A lab's task is a run of comments that begins in this way. */
const TASK = /^# *The task: *(.*(?:\n#.*)*)/im;
const PLATFORMS =
  "Below is what it should print. Generator gives the dice of Windows, macOS, Java and others.";

export class LabPanel {
  private readonly verdict = byId("verdict");

  constructor(private readonly bench: Bench) {
    const output = byId<HTMLTextAreaElement>("output");
    output.oninput = () => this.verdict.replaceChildren();
    byId("lab-check").onsubmit = (event) => {
      event.preventDefault();
      const waiting = h("p", { className: "aside" }, "Checking…");
      this.verdict.replaceChildren(waiting);
      // An edit takes that line away, and then the verdict is no longer wanted.
      const update = (update: Update) => waiting.isConnected && this.update(update);
      bench.errand("check", { update }, { pasted: output.value });
    };
  }

  show({ source }: Work) {
    const task = source.match(TASK)?.[1]?.replace(/\n# */g, " ");
    this.verdict.replaceChildren();
    byId("lab-task").replaceChildren(
      ...(source.startsWith("#") ? [h("h2", {}, titleOf(source))] : []),
      ...(task ? [h("p", {}, task), h("p", { className: "aside" }, PLATFORMS)] : []),
    );
  }

  private update(update: Update) {
    if (update.kind === "problem") this.verdict.replaceChildren(problemText(update));
    if (update.kind === "checked")
      this.verdict.replaceChildren(verdictOf(update, this.bench.params));
    this.verdict.scrollIntoView({ block: "nearest" });
  }
}

export function verdictOf(
  { heading, isFaulty, findings, notes }: Checked,
  params: Params,
): HTMLElement {
  const parts = findings.flatMap(({ message, evidence }) => [
    h("p", {}, message),
    evidence && h("pre", { tabIndex: 0 }, evidence),
  ]);
  const asides = notes.map((note) => h("p", { className: "aside" }, note));
  return h(
    "div",
    { className: isFaulty ? "faulty" : "" },
    h("h3", {}, heading),
    ...onMoved(params),
    ...parts,
    ...asides,
  );
}

/** A right program fails a lab whose params have been moved, and a wrong one may pass it. */
function onMoved(params: Params): HTMLElement[] {
  const lines = params.moved.map(({ name, value, written }) => {
    const text = `The control for ${name} is at ${value}, where the lab has ${written}. `;
    return h("p", {}, h("strong", {}, text), `This was checked with ${value}.`);
  });
  return lines.length ? [...lines, button("Put the controls back", () => params.reset())] : [];
}
