/**
 * The page's side of the worker. Each request supersedes the last, unless that is an errand.
 *
 * Python cannot always be interrupted, so a worker that does not let go is ended. A new one takes
 * seconds to start, so a spare is made ready during a long job. It doubles the memory, so it goes
 * again once the page has been idle for a while.
 */

import type { Files, FromWorker, ToWorker } from "./messages.ts";
import type { Request, Update } from "./protocol.ts";

export type Status =
  { kind: "loading"; share: number } | { kind: "ready" } | { kind: "failed"; reason: string };

export interface Listener {
  update(update: Update): void;
  done?(): void;
}

const PATIENCE = 200; // Milliseconds.
const PATIENCE_WITH_NO_SPARE = 2_000;
const SPARE_AFTER = 3_000;
const SPARE_KEPT_FOR = 15_000;

class Runner {
  private readonly worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  isReady = false;
  /** The request that it is working on. */
  busyWith?: number;

  constructor(files: Files, receive: (from: Runner, message: FromWorker) => void) {
    const broken = (reason: string) => receive(this, { kind: "broken", reason });
    this.worker.onerror = ({ message }) => broken(message || "Its script did not run");
    this.worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      // A worker that the browser ends sends no event, but it does let go of its lock.
      if (data.kind === "ready" && data.lock) {
        navigator.locks.request(data.lock, () => broken("the browser ended its engine"));
      }
      receive(this, data);
    };
    this.post({ files });
  }

  post(message: ToWorker) {
    this.worker.postMessage(message);
  }

  end() {
    this.worker.terminate();
  }
}

interface Job {
  id: number;
  request: Request;
  listener?: Listener;
  isErrand: boolean;
}

/** The worker is sent this id, with no request, when nothing is wanted of it. */
const IDLE = 0;

export class Engine {
  private runner?: Runner;
  private spare?: Runner;
  /** The worker has been given the first. */
  private jobs: Job[] = [];
  private lastId = IDLE;
  private watchdog?: ReturnType<typeof setTimeout>;
  private spareTimer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly files: Files,
    private readonly show: (status: Status) => void,
  ) {
    this.restart();
  }

  ask(request: Request, listener?: Listener) {
    this.setJobs([...this.errands, { id: ++this.lastId, request, listener, isErrand: false }]);
  }

  /** An errand, such as making a file, waits for its turn, and no later request supersedes it. */
  addErrand(request: Request, listener: Listener) {
    this.setJobs([...this.jobs, { id: ++this.lastId, request, listener, isErrand: true }]);
  }

  /** An aside waits for its turn, so that it delays no answer, and a later request supersedes it. */
  addAside(request: Request, listener: Listener) {
    this.setJobs([...this.jobs, { id: ++this.lastId, request, listener, isErrand: false }]);
  }

  stop() {
    this.setJobs(this.errands);
  }

  /** Ends the worker, and gives its request to the spare or to a new one. */
  restart() {
    this.stopWatching();
    this.runner?.end();
    [this.runner, this.spare] = [this.spare ?? this.newRunner(), undefined];
    this.show(this.runner.isReady ? { kind: "ready" } : { kind: "loading", share: 0 });
    this.postFirst();
  }

  private get errands() {
    return this.jobs.filter(({ isErrand }) => isErrand);
  }

  private get wantedId() {
    return this.jobs[0]?.id ?? IDLE;
  }

  private setJobs(jobs: Job[]) {
    const before = this.wantedId;
    this.jobs = jobs;
    if (this.wantedId !== before) this.postFirst();
    this.watch();
  }

  private postFirst() {
    this.runner?.post({ id: this.wantedId, request: this.jobs[0]?.request ?? null });
  }

  private newRunner() {
    return new Runner(this.files, (from, message) => this.receive(from, message));
  }

  /** A worker that keeps listening for a newer request will let go, and so needs no spare. */
  private planSpare(isBusy: boolean) {
    const start = () => {
      this.spare ??= this.newRunner();
    };
    const end = () => {
      this.spare?.end();
      this.spare = undefined;
    };
    clearTimeout(this.spareTimer);
    this.spareTimer = isBusy ? setTimeout(start, SPARE_AFTER) : setTimeout(end, SPARE_KEPT_FOR);
  }

  /** While the worker is busy with a request that is no longer wanted. */
  private watch(waited = 0) {
    if ((this.runner?.busyWith ?? this.wantedId) === this.wantedId) return;
    this.watchdog ??= setTimeout(() => {
      this.stopWatching();
      if (this.spare?.isReady || waited >= PATIENCE_WITH_NO_SPARE) this.restart();
      else this.watch(waited + PATIENCE);
    }, PATIENCE);
  }

  private stopWatching() {
    clearTimeout(this.watchdog);
    this.watchdog = undefined;
  }

  private receive(from: Runner, message: FromWorker) {
    if (message.kind === "ready") from.isReady = true;
    if (from === this.spare && message.kind === "broken") {
      from.end();
      this.spare = undefined;
    }
    if (from !== this.runner) return;
    const [job, ...later] = this.jobs;
    switch (message.kind) {
      case "broken":
        return this.breakDown(from, message.reason);
      case "ready":
        return this.show({ kind: "ready" });
      case "loading":
        return this.show(message);
      case "began":
        from.busyWith = message.id;
        this.planSpare(true);
        return this.watch();
      case "listening":
        return this.planSpare(true);
      case "update":
        if (message.id === job?.id) job.listener?.update(message.update);
        return;
      case "done":
        from.busyWith = undefined;
        this.planSpare(false);
        this.stopWatching();
        if (message.id !== job?.id) return;
        this.setJobs(later);
        job.listener?.done?.();
    }
  }

  private breakDown(runner: Runner, reason: string) {
    if (!runner.isReady) {
      runner.end();
      this.runner = undefined;
      this.show({ kind: "failed", reason });
      return;
    }
    // The request that it died of is not tried again. One that it had not begun is.
    const fatal = this.jobs.find(({ id }) => id === runner.busyWith);
    this.jobs = this.jobs.filter((job) => job !== fatal);
    this.restart();
    const message = `this was too much for the page (${reason.trim().split("\n").at(-1)})`;
    fatal?.listener?.update({ kind: "problem", message, hint: "the command line may manage it" });
    fatal?.listener?.done?.();
  }
}
