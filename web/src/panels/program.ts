/** Checks a student's Python program against the open lab. The program is no part of the work. */

import built from "virtual:built";
import { Apart } from "../apart/apart.ts";
import { button, byId, h } from "../dom.ts";
import type { Files } from "../engine/messages.ts";
import type { Update } from "../engine/protocol.ts";
import { textOf } from "../files.ts";
import { requestFor } from "../work.ts";
import { verdictOf } from "./lab.ts";
import { type Bench, problemText } from "./panel.ts";

const PASTED = "program.py";

export class ProgramPanel {
  private readonly text = byId<HTMLTextAreaElement>("program");
  private readonly verdict = byId("program-verdict");
  private file = PASTED;
  /** This one has not been given a program yet. */
  private ready?: Apart;
  private checking?: Apart;

  constructor(
    private readonly bench: Bench,
    private readonly files: Files,
  ) {
    const picker = byId<HTMLInputElement>("program-file");
    picker.onchange = () => {
      const [file] = picker.files ?? [];
      if (file) this.open(file);
      picker.value = ""; // So that the same file can be opened again, once it is mended.
    };
    byId("program-open").onclick = () => {
      this.prepare();
      picker.click();
    };
    this.text.onfocus = () => this.checking || this.prepare();
    this.text.oninput = () => this.edited();
    byId("program-check").onsubmit = (event) => {
      event.preventDefault();
      this.check();
    };
  }

  /** The lab has changed. */
  forget() {
    this.stop();
    this.ready?.end();
    this.ready = undefined;
  }

  private prepare(): Apart {
    if (!this.ready || this.ready.hasEnded) {
      this.ready = new Apart(this.files, requestFor(this.bench.session.work, "check"));
    }
    return this.ready;
  }

  private edited() {
    if (!this.text.value) this.file = PASTED;
    this.stop();
    this.prepare();
  }

  private stop(...shown: Node[]) {
    this.checking?.end();
    this.checking = undefined;
    this.verdict.replaceChildren(...shown);
  }

  private async open(file: File) {
    const refuse = (why: string, hint = "") =>
      this.stop(problemText({ kind: "problem", message: `${file.name} ${why}`, hint }));
    const show = (text: string) => {
      [this.text.value, this.file] = [text, file.name];
      this.edited();
    };
    const update = (update: Update) => {
      if (update.kind === "file") show(update.text);
      if (update.kind === "problem") this.stop(problemText(update));
    };
    if (!/\.(py|ipynb|txt)$/i.test(file.name)) {
      return refuse("is not a Python file", "for another language, check your output below");
    }
    const text = await textOf(file).catch((error: Error) => refuse(error.message));
    if (text === undefined) return;
    if (/\.ipynb$/i.test(file.name)) this.bench.errand("notebook", { update }, { pasted: text });
    else show(text);
  }

  private async check() {
    const { source } = this.bench.session.work;
    const lab = built.labs.find((each) => each.source === source)?.name ?? "this lab";
    const stop = button("Stop", () => {
      this.stop(h("p", { className: "aside" }, "Stopped."));
      byId("program-check").querySelector("button")?.focus();
    });
    this.stop(h("p", { className: "toolbar" }, "Checking…", stop));
    this.verdict.scrollIntoView({ block: "nearest" });
    const apart = this.prepare();
    [this.checking, this.ready] = [apart, undefined];
    const result = await apart.check({ file: this.file, text: this.text.value, lab });
    if (this.checking !== apart) return;
    this.stop(
      result.kind === "checked" ? verdictOf(result, this.bench.params) : problemText(result),
    );
    this.verdict.scrollIntoView({ block: "nearest" });
    if (result.kind === "checked" && result.isFaulty) this.prepare(); // For the next try.
  }
}
