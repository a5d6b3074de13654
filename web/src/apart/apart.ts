/**
 * A Python that is apart from the page, for one check of one program.
 *
 * Its worker belongs to a sandboxed frame, so it has no origin and thus no storage, and the frame's
 * policy leaves it no network. The program could send anything back, so that is only shown as text.
 */

import { h } from "../dom.ts";
import type { Files } from "../engine/messages.ts";
import type { Checked, Problem, Program, Request, Update } from "../engine/protocol.ts";
import { download } from "../engine/runtime.ts";
import { FRAME } from "./frame.ts";
import workerAddress from "./worker.ts?worker&url";

export type ToApart = { files: Files; got: Map<string, Blob> } | Request;
export type FromApart = Update | { kind: "alive" } | { kind: "broken"; reason: string };

const LONGEST_START = 120_000; // Milliseconds.
/** Python cannot stop a run that is inside one long call, such as `sum(itertools.count())`. */
const LONGEST_SILENCE = 15_000;
const SILENT = "the check was stopped, since it no longer answered";
const ENDLESS = "look for a loop that never ends, or a list that grows without end";

export class Apart {
  private readonly frame = h("iframe", { hidden: true, srcdoc: FRAME });
  private readonly channel = new MessageChannel();
  private readonly started: Promise<void>;
  private readonly result: Promise<Checked | Problem>;
  private settle?: (result: Checked | Problem) => void;
  private watchdog?: ReturnType<typeof setTimeout>;
  private isChecking = false;

  /** It starts at once and studies the lab, which is most of the wait for a verdict. */
  constructor(
    files: Files,
    private readonly request: Request,
  ) {
    this.result = new Promise((resolve) => {
      this.settle = resolve;
    });
    this.channel.port1.onmessage = ({ data }) => this.receive(data);
    this.started = this.start(files).catch((error) => this.breakDown(String(error)));
  }

  get hasEnded() {
    return !this.frame.isConnected;
  }

  check(program: Program): Promise<Checked | Problem> {
    this.isChecking = true;
    this.watch(LONGEST_START);
    this.started.then(() => this.post({ ...this.request, program }));
    return this.result.finally(() => this.end());
  }

  end() {
    clearTimeout(this.watchdog);
    this.channel.port1.close();
    this.frame.remove();
  }

  private async start(files: Files) {
    const loaded = new Promise((resolve) => this.frame.addEventListener("load", resolve));
    this.frame.sandbox.add("allow-scripts");
    document.body.append(this.frame);
    const [got, script] = await Promise.all([
      download(files.folder, Object.entries(files.sizes)),
      fetch(workerAddress).then((response) => response.text()),
      loaded,
    ]);
    const module = new Blob([script], { type: "text/javascript" });
    this.frame.contentWindow?.postMessage(module, "*", [this.channel.port2]);
    this.post({ files, got });
    this.post(this.request);
  }

  private post(message: ToApart) {
    this.channel.port1.postMessage(message);
  }

  private receive(message: FromApart) {
    if (message.kind === "alive" && this.isChecking) this.watch(LONGEST_SILENCE);
    if (message.kind === "broken") this.breakDown(String(message.reason));
    if (message.kind === "checked" || message.kind === "problem") this.settle?.(message);
  }

  private watch(patience: number) {
    const giveUp = () => this.settle?.({ kind: "problem", message: SILENT, hint: ENDLESS });
    clearTimeout(this.watchdog);
    this.watchdog = setTimeout(giveUp, patience);
  }

  private breakDown(reason: string) {
    const message = `the check could not be made here (${reason.trim().split("\n").at(-1)})`;
    this.settle?.({ kind: "problem", message, hint: "try again, or use rollin check" });
    this.end();
  }
}
