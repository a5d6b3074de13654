/** A Vite plugin that puts Pyodide and Rollin into the site, and asks Rollin what to start with. */

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { loadPyodide } from "pyodide";
import type { Plugin } from "vite";
import { HOME, openDesk, PROGRAM_DESK } from "../src/engine/desk.ts";
import type { Built } from "../src/engine/messages.ts";
import type { Update } from "../src/engine/protocol.ts";
import { REFERENCE } from "../src/reference.ts";
import { BLANK, requestFor } from "../src/work.ts";
import {
  type Notice,
  noticesFile,
  runtimeNotices,
  scriptNotices,
  wheelNotices,
} from "./notices.ts";

const MODULE = "virtual:built";
const FIRST_EXAMPLE = "best_three";
const PLATFORM = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"];
const RUNTIME = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"];

function wheels(folder: string): string[] {
  const python = process.env.PYTHON ?? (process.platform === "win32" ? "py" : "python3");
  const pip = (...words: string[]) =>
    execFileSync(python, ["-m", "pip", "--quiet", ...words, "--no-deps"], { stdio: "inherit" });
  rmSync(folder, { recursive: true, force: true });
  pip("download", "-r", "build/wheels.txt", "--only-binary", ":all:", ...PLATFORM, "-d", folder);
  pip("wheel", "..", "--wheel-dir", folder);
  return readdirSync(folder).map((name) => join(folder, name));
}

function diceFiles(folder: string) {
  return readdirSync(folder)
    .filter((file) => file.endsWith(".dice"))
    .sort(new Intl.Collator("en", { numeric: true }).compare)
    .map((file) => ({
      name: file.replace(".dice", ""),
      source: readFileSync(join(folder, file), "utf8"),
    }));
}

async function build(): Promise<{
  built: Built;
  files: Map<string, Uint8Array>;
  notices: Notice[];
}> {
  const pyodide = await loadPyodide();
  const files = new Map<string, Uint8Array>(
    RUNTIME.map((name) => [
      // Stock nginx has no type for .mjs, and a browser refuses a module that comes without one.
      name.replace(/\.mjs$/, ".js"),
      readFileSync(join("node_modules/pyodide", name)),
    ]),
  );
  const notices = runtimeNotices({
    version: pyodide.runPython("import sys; sys.version.split()[0]"),
    copyright: pyodide.runPython("sys.copyright"),
  });
  let compiled = "";
  for (const wheel of wheels(resolve(".cache/wheels"))) {
    const bytes = new Uint8Array(readFileSync(wheel));
    notices.push(...wheelNotices(wheel));
    if (wheel.endsWith("-none-any.whl")) {
      pyodide.unpackArchive(bytes, "zip", { extractDir: HOME });
    } else {
      await pyodide.loadPackage(wheel, { messageCallback() {} });
      compiled = basename(wheel);
      files.set(compiled, bytes);
    }
  }

  let updates: Update[] = [];
  const answer = openDesk(
    pyodide,
    (update) => updates.push(update),
    () => undefined,
  );
  async function solved(source: string, rules = {}): Promise<Update[]> {
    updates = [];
    await answer(requestFor({ ...BLANK, source, rules }, "odds"));
    const problem = updates.find((update) => update.kind === "problem");
    if (problem) throw new Error(`${source}: ${problem.message}`);
    return updates;
  }
  // Nothing in the reference may be out of date.
  for (const [source, , rules] of Object.values(REFERENCE).flat()) await solved(source, rules);
  const examples = ["../examples", "../examples/games"].flatMap(diceFiles);
  const source = examples.find(({ name }) => name === FIRST_EXAMPLE)?.source ?? "";
  const first = { source, updates: await solved(source) };

  const labs = diceFiles("../src/rollin/labs");
  pyodide.runPython(PROGRAM_DESK);
  for (const { source } of labs) {
    pyodide.globals
      .get("desk")
      .keep_study(JSON.stringify(requestFor({ ...BLANK, source }, "check")));
  }

  // This loads the compiler, so that what it imports is packed as bytecode.
  pyodide.runPython("rollin.simulate('Rollin9')");
  pyodide.runPython("import json; from rollin.page.controls import vocabulary");
  const vocabulary = JSON.parse(pyodide.runPython("json.dumps(vocabulary())"));
  pyodide.runPython(readFileSync("build/pack.py", "utf8"));
  files.set("python_stdlib.zip", pyodide.runPython("packed_library()").toJs());
  files.set("rollin.zip", pyodide.runPython(`packed_engine("${HOME}")`).toJs());

  // A folder for each version, so that no cache can mix two.
  const hash = createHash("sha256");
  for (const bytes of files.values()) hash.update(bytes);
  const engine = {
    folder: `engine/${hash.digest("hex").slice(0, 12)}/`,
    compiled,
    sizes: Object.fromEntries([...files].map(([name, bytes]) => [name, bytes.length])),
  };
  return { built: { engine, vocabulary, first, examples, labs }, files, notices };
}

export function engine(): Plugin {
  let made: Awaited<ReturnType<typeof build>>;
  return {
    name: "rollin-engine",
    async buildStart() {
      made = await build().catch((error) => {
        console.error(String(error)); // The service worker's plugin fails next, and would hide it.
        throw error;
      });
      for (const [name, source] of made.files) {
        this.emitFile({ type: "asset", fileName: made.built.engine.folder + name, source });
      }
    },
    generateBundle(_options, bundle) {
      const modules = Object.values(bundle).flatMap((file) =>
        file.type === "chunk" ? file.moduleIds : [],
      );
      const source = noticesFile([...made.notices, ...scriptNotices(modules)]);
      this.emitFile({ type: "asset", fileName: "notices.txt", source });
    },
    resolveId: (id) => (id === MODULE ? `\0${MODULE}` : null),
    load: (id) => (id === `\0${MODULE}` ? `export default ${JSON.stringify(made.built)}` : null),
  };
}
