/** Runs Rollin off the page's thread. It answers only the latest request. */

import { openDesk } from "./desk.ts";
import type { Files, FromWorker, ToWorker } from "./messages.ts";
import type { Request } from "./protocol.ts";
import { download, startRuntime } from "./runtime.ts";

const LOOK_EVERY = 30; // Milliseconds.

let answer: ((request: Request) => Promise<void>) | undefined;
let current: number | undefined;
let next: { id: number; request: Request | null } | undefined;
let lookAt = 0;

const post = (message: FromWorker) => postMessage(message);
const broken = (error: unknown) => post({ kind: "broken", reason: String(error) });

// When Pyodide dies, the promise of its answer never settles. The cause arrives here, or as an
// error event at the page.
self.onunhandledrejection = ({ reason }) => broken(reason);

self.onmessage = ({ data }: MessageEvent<ToWorker>) => {
  if ("files" in data) {
    start(data.files).then(serve).catch(broken);
  } else {
    next = data;
    // After any other requests that are waiting, which supersede this one.
    setTimeout(() => serve().catch(broken));
  }
};

async function serve() {
  while (answer && next && current === undefined) {
    const { id, request } = next;
    [current, next, lookAt] = [id, undefined, performance.now() + LOOK_EVERY];
    if (request) {
      post({ kind: "began", id });
      await answer(request);
      post({ kind: "done", id });
    }
    current = undefined;
  }
}

function look(): Promise<boolean> | undefined {
  if (performance.now() < lookAt) return undefined;
  lookAt = performance.now() + LOOK_EVERY;
  post({ kind: "listening" });
  return new Promise((resolve) => setTimeout(() => resolve(!next)));
}

async function start(files: Files) {
  const wanted = Object.entries(files.sizes).filter(([name]) => !name.endsWith(".js"));
  const got = await download(files.folder, wanted, (share) => post({ kind: "loading", share }));
  const pyodide = await startRuntime(files, got);
  const lock = await holdLock();
  answer = openDesk(pyodide, (update) => post({ kind: "update", id: current ?? 0, update }), look);
  post({ kind: "ready", lock });
}

/** Takes a lock for as long as this worker lives, and gives its name. Plain HTTP has no locks. */
async function holdLock(): Promise<string | undefined> {
  if (!navigator.locks) return undefined;
  const name = `rollin.worker.${crypto.randomUUID()}`;
  return new Promise((resolve) => {
    const hold = () => new Promise(() => resolve(name));
    navigator.locks.request(name, hold).catch(() => resolve(undefined));
  });
}
