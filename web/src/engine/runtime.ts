/** Fetches Pyodide and Rollin, and starts them in a worker. */

import type { PyodideAPI } from "pyodide";
import { HOME } from "./desk.ts";
import type { Files } from "./messages.ts";

const STALLED_AFTER = 30_000; // Milliseconds.

/** `addressOf` says where each of Pyodide's two scripts is to be imported from. */
export async function startRuntime(
  { folder, compiled }: Files,
  got: Map<string, Blob>,
  addressOf = (name: string) => folder + name,
): Promise<PyodideAPI> {
  // Pyodide would wait for ever on a file that fails to come, so it gets those that have.
  const fromNetwork = fetch;
  globalThis.fetch = async (url, options) => {
    const file = got.get(String(url));
    return file ? new Response(file) : fromNetwork(url, options);
  };
  const script = (name: string) => import(/* @vite-ignore */ addressOf(name));
  const { loadPyodide }: typeof import("pyodide") = await script("pyodide.js");
  // Left to itself, Pyodide would look for this module under the name pyodide.asm.mjs.
  const { default: createPyodideModule } = await script("pyodide.asm.js");
  const pyodide = await loadPyodide({ indexURL: folder, createPyodideModule });
  await pyodide.loadPackage(folder + compiled, { messageCallback() {} });
  const rollin = await (await fetch(`${folder}rollin.zip`)).arrayBuffer();
  pyodide.unpackArchive(rollin, "zip", { extractDir: HOME });
  got.clear();
  return pyodide;
}

/** Gives each file under its address. */
export async function download(
  folder: string,
  wanted: [name: string, size: number][],
  progress?: (share: number) => void,
): Promise<Map<string, Blob>> {
  const total = wanted.reduce((sum, [, size]) => sum + size, 0);
  const stalled = new AbortController();
  const watch = () => setTimeout(() => stalled.abort("The download stalled"), STALLED_AFTER);
  let [received, watching] = [0, watch()];

  async function one([name, size]: [string, number]): Promise<[string, Blob]> {
    const { ok, body, status } = await fetch(folder + name, { signal: stalled.signal });
    if (!ok || !body) throw new Error(`${name} gave status ${status}`);
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, onward) {
        received += chunk.length;
        clearTimeout(watching);
        watching = watch();
        progress?.(Math.min(1, received / total));
        onward.enqueue(chunk);
      },
    });
    const bytes = await new Response(body.pipeThrough(counter)).arrayBuffer();
    if (bytes.byteLength !== size) throw new Error(`${name} did not come whole`);
    const type = name.endsWith(".wasm") ? "application/wasm" : "";
    return [folder + name, new Blob([bytes], { type })];
  }
  // A browser may fail a large file once while its service worker is caching the same one.
  const files = wanted.map((file) => one(file).catch(() => one(file)));
  return new Map(await Promise.all(files).finally(() => clearTimeout(watching)));
}
