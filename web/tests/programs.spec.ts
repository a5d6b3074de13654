/** A student's Python program, from its file to its verdict. */

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname } from "node:path";
import { expect, type Page } from "@playwright/test";
import { example, open, press, ready, rollin, test, type } from "./support.ts";

const RIGHT = `import random

rolls = 0
while True:
    a, b = random.randint(1, 6), random.randint(1, 6)
    rolls += 1
    print(f"Roll {rolls}: {a} + {b} = {a + b}")
    if a + b in (7, 11):
        break
print("DONE!")
`;
const SEEDED = `import random

random.seed(2019)
sides = int(input("Number of sides (4, 6, 8, 10, 12, or 20): "))
for _ in range(3):
    a, b = random.randint(1, sides), random.randint(1, sides)
    print(f"2d{sides} result: {a} + {b} = {a + b}")
`;
const CAPPED = `import random

money, rolls = 20, 0
print("Starting amount: $20")
while money > 0 and rolls < 500:
    a, b, rolls = random.randint(1, 6), random.randint(1, 6), rolls + 1
    money += 1 if a + b < 6 else 3 if a + b > 9 else -2
    print(f"Roll {rolls}: {a} + {b} = {a + b} Total: \${money}")
`;
const DEAF_LOOP = "while True:\n    try:\n        while True: pass\n    except:\n        pass\n";

const verdict = (page: Page) => page.locator("#program-verdict");
const inOneLine = (text: string) => text.trim().replace(/\s+/g, " ");
const openLab = (page: Page, lab: string) => open(page, { source: example(lab), tab: "roll" });

async function check(page: Page, program: string) {
  await page.getByLabel("Check your Python program").fill(program);
  await press(page, "Check");
}

async function report(page: Page) {
  await expect(verdict(page)).not.toContainText("Checking…", { timeout: 90_000 });
  return inOneLine(await verdict(page).innerText());
}

function saved(name: string, program: string): string {
  const path = test.info().outputPath(name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, program);
  return path;
}

function commandsReport(lab: string, path: string): string {
  try {
    return rollin(["check", lab, path]);
  } catch (error) {
    return (error as { stdout: string }).stdout;
  }
}

for (const [what, lab, program, start] of [
  ["a right program", "Rollin7", RIGHT, "PASS"],
  ["a wrong rule", "Rollin7", RIGHT.replace("(7, 11)", "(7,)"), "FAIL"],
  ["a crash", "Rollin7", RIGHT.replace("rolls += 1", "rolls += int('x')"), "FAIL"],
  ["a syntax error", "Rollin7", RIGHT.replace("True:", "True"), "FAIL"],
  ["endless dice", "Rollin7", RIGHT.replace("break", "pass"), "FAIL"],
  ["a silent loop that catches everything", "Rollin7", DEAF_LOOP, "FAIL"],
  ["a cap on a loop", "Rollin10", CAPPED, "FAIL"],
  ["a seeded lab", "twodice", SEEDED, "FAIL"],
] as const) {
  test(`the report on ${what} is the command's`, async ({ loaded: page }) => {
    const path = saved("game.py", program);
    await press(page, "Labs");
    await page.getByRole("button", { name: new RegExp(`^${lab}`) }).click();
    await page.locator("#program-file").setInputFiles(path);
    await expect(page.getByLabel("Check your Python program")).toHaveValue(program);
    await expect(verdict(page)).toBeEmpty();
    await press(page, "Check");
    const shown = await report(page);
    expect(shown).toMatch(new RegExp(`^${start} ${lab}:`));
    // The page has no options, so it names the lab's line that does the same.
    const expected = inOneLine(commandsReport(lab, path));
    expect(shown).toBe(expected.replace("add --rng python", "give the lab the line 'rng python'"));
  });
}

test("a program reaches no storage and no server, and leaves nothing behind", async ({ page }) => {
  let contacts = 0;
  const server = createServer((_request, response) => response.end());
  server.on("connection", () => contacts++);
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  await openLab(page, "Rollin7");
  await check(
    page,
    `import builtins, js, sys
from pyodide.ffi import run_sync

def request():
    asking = js.XMLHttpRequest.new()
    asking.open("GET", "http://${host}/", False)
    asking.send()

def first_event(target, *kinds):
    listen = lambda heard, _: [setattr(target, f"on{kind}", heard) for kind in kinds]
    return run_sync(js.Promise.new(listen))

def socket():
    assert first_event(js.WebSocket.new("ws://${host}/"), "open", "error").type == "open"

def imported():
    code = "import('http://${host}/a.js').then(() => 1, () => 0).then(postMessage)"
    assert first_event(js.Worker.new(f"data:text/javascript,{code}"), "message", "error").data

ways = {
    "localStorage": lambda: js.localStorage.length,
    "indexedDB": lambda: js.indexedDB.open("any"),
    "caches": lambda: run_sync(js.caches.keys()),
    "files": lambda: run_sync(js.navigator.storage.getDirectory()),
    "serviceWorker": lambda: run_sync(js.navigator.serviceWorker.getRegistrations()),
    "fetch": lambda: run_sync(js.fetch("http://${host}/")),
    "site": lambda: run_sync(js.fetch("${new URL("notices.txt", page.url())}")),
    "request": request,
    "socket": socket,
    "importScripts": lambda: js.importScripts("http://${host}/a.js"),
    "import": imported,
    "nothing": lambda: run_sync(js.Promise.resolve(1)),
}
reached = []
for name, way in ways.items():
    try:
        way()
        reached.append(name)
    except Exception:
        pass
sys.exit(f"origin {js.origin} reached {reached}")
`,
  );
  const shown = await report(page).finally(() => server.close());
  expect(shown).toContain("origin null reached ['nothing']");
  expect(contacts).toBe(0);
  await check(page, RIGHT);
  expect(await report(page)).toMatch(/^PASS/);
});

test("Stop ends a program, and so does the page if Python cannot", async ({ loaded: page }) => {
  const stuck = "import collections, itertools\ncollections.deque(itertools.count(), 0)\n";
  await openLab(page, "Rollin7");
  await check(page, stuck);
  await expect(verdict(page)).toContainText("no longer answered", { timeout: 90_000 });
  await press(page, "Check");
  await expect(page.locator("iframe")).toHaveCount(1);
  await press(page, "Stop");
  await expect(verdict(page)).toHaveText("Stopped.");
  await expect(page.locator("iframe")).toHaveCount(0);
  await expect.poll(() => page.workers().filter((w) => w.url().startsWith("data:"))).toEqual([]);
});

test("a notebook opens as its code, and a file in another language is refused", async ({
  loaded: page,
}) => {
  const notebook = JSON.stringify({ cells: [{ cell_type: "code", source: [RIGHT] }] });
  await openLab(page, "Rollin7");
  await page.locator("#program-file").setInputFiles(saved("Game.java", "class Game {}"));
  await expect(verdict(page)).toContainText("Game.java is not a Python file");
  await page.locator("#program-file").setInputFiles(saved("game.ipynb", notebook));
  await expect(page.getByLabel("Check your Python program")).toHaveValue(`${RIGHT}\n`);
});

test("a module that the page lacks is no fault of the program's", async ({ loaded: page }) => {
  await openLab(page, "Rollin7");
  await check(page, `import numpy\n${RIGHT}`);
  expect(await report(page)).toMatch(/^INCONCLUSIVE.*no module named 'numpy'/s);
});

test("an instructor's link is checked against offline, and never holds the program", async ({
  page,
  context,
}) => {
  const [lab, program] = ["dice", "py"].map((suffix) =>
    readFileSync(`../tests/grading/programs/lucky_sevens.${suffix}`, "utf8"),
  ) as [string, string];
  await page.goto("./");
  await ready(page);
  await type(page, lab);
  await page.getByRole("tab", { name: "Roll", exact: true }).click();
  await press(page, "Share");
  const shared = await page.getByLabel("Link", { exact: true }).inputValue();
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  await page.close();

  await context.setOffline(true);
  const student = await context.newPage();
  await student.setViewportSize({ width: 390, height: 800 });
  await student.goto(shared);
  await check(student, `${program}# A secret.\n`);
  expect(await report(student)).toMatch(/^PASS this lab:/);
  expect(await student.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(
    true,
  );
  await press(student, "Share");
  await expect(student.getByLabel("Link", { exact: true })).toHaveValue(shared);
  const kept = await student.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
  expect(kept).not.toContain("A secret");
});
