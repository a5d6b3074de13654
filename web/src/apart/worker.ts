/** Checks one student's program. It can fetch nothing, so the page hands it every file. */

import { openDesk, PROGRAM_DESK } from "../engine/desk.ts";
import type { Files } from "../engine/messages.ts";
import type { Request } from "../engine/protocol.ts";
import { startRuntime } from "../engine/runtime.ts";
import type { FromApart, ToApart } from "./apart.ts";

/** The script that imported this one has left it the way to the page. */
declare const port: MessagePort;

const SIGALRM = 14;
const ALARM_EVERY = 250; // Milliseconds.
const READS_BETWEEN_LOOKS = 64;

const post = (message: FromApart) => port.postMessage(message);
const broken = (error: unknown) => post({ kind: "broken", reason: String(error) });
let answer: (request: Request) => Promise<void>;
let queue = Promise.resolve();

// When Pyodide dies, the promise of its answer never settles.
self.onunhandledrejection = ({ reason }) => reason?.pyodide_fatal_error && broken(reason);
self.onerror = (_message, _file, _line, _column, error) => {
  if (error && "pyodide_fatal_error" in error) broken(error);
};
port.onmessage = ({ data }: MessageEvent<ToApart>) => {
  queue = queue.then(() => ("got" in data ? start(data.files, data.got) : answer(data)));
  queue.catch(broken);
};

async function start(files: Files, got: Map<string, Blob>) {
  const addressOf = (name: string) =>
    URL.createObjectURL(
      new Blob([got.get(files.folder + name) ?? ""], { type: "text/javascript" }),
    );
  const pyodide = await startRuntime(files, got, addressOf);
  answer = openDesk(pyodide, post, () => undefined);
  pyodide.runPython(PROGRAM_DESK);
  pyodide.setInterruptBuffer(alarm());
}

/**
 * Python reads its next signal from this as it runs. Memory that another thread could write a
 * signal to would need headers that a static host may not send, so this one looks at the time.
 */
function alarm(): Int32Array {
  let [reads, due] = [0, 0];
  function get() {
    if (++reads % READS_BETWEEN_LOOKS || performance.now() < due) return 0;
    due = performance.now() + ALARM_EVERY;
    post({ kind: "alive" });
    return SIGALRM;
  }
  return Object.defineProperty({} as Int32Array, 0, { get, set() {} });
}
