import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, extname, join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { expect, type Locator } from "@playwright/test";
import { downloaded, editor, example, link, open, press, ready, test, type } from "./support.ts";

const overflowOf = (part: Locator) =>
  part.evaluate((each) => Math.max(0, each.scrollWidth - each.clientWidth));

test("the site is under 30 MB", () => {
  const files = readdirSync("dist", { recursive: true }).map((name) => statSync(`dist/${name}`));
  expect(files.reduce((sum, { size }) => sum + size, 0)).toBeLessThan(30e6);
});

test("it loads from a server that has no type for .mjs or .wasm", async ({ page }) => {
  const types: Record<string, string> = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "application/javascript",
  };
  const server = createServer(({ url }, response) => {
    const file = `dist${url}`;
    if (!existsSync(file)) return response.writeHead(404).end();
    response.setHeader("Content-Type", types[extname(file)] ?? "application/octet-stream");
    return response.end(readFileSync(file));
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  try {
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/index.html`);
    await type(page, "2d4");
    await expect(page.locator("#odds-results")).toContainText("mean 5");
  } finally {
    server.close().closeAllConnections();
  }
});

test("the first chart needs no engine, and a failed download can be tried again", async ({
  page,
  context,
}) => {
  await context.route("**/engine/**", () => {}); // Never answered.
  await page.goto("./");
  await expect(page.getByRole("img", { name: /chart/ })).toBeVisible();
  await expect(page.getByRole("progressbar")).toBeVisible();

  await context.unrouteAll();
  await context.route("**/*.wasm", (route) =>
    route.fulfill({ body: "<h1>Sign in to the Wi-Fi</h1>" }),
  );
  await page.reload();
  await expect(page.getByRole("alert").filter({ hasText: "could not be loaded" })).toBeVisible();
  await type(page, "2d4");
  await context.unrouteAll();
  await press(page, "Try again");
  await expect(page.locator("#odds-results")).toContainText("mean 5");
});

test("it asks nothing of another host, and works offline after one visit", async ({
  page,
  context,
  baseURL,
}) => {
  const asked: string[] = [];
  context.on("request", (request) => asked.push(request.url()));
  await page.goto("./");
  await ready(page);
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  expect(asked.filter((url) => !url.startsWith(baseURL ?? "?"))).toEqual([]);
  await page.close();

  await context.setOffline(true);
  await context.route("**", (route) => route.abort());
  const later = await context.newPage();
  await open(later, { source: "5d4" });
  await expect(later.locator("#odds-results")).toContainText("mean 25/2");

  await press(later, "Reference");
  const [manual] = await Promise.all([
    context.waitForEvent("page"),
    later.getByRole("link", { name: "The manual" }).click(),
  ]);
  await manual.locator('a[href="docs/teachers.html"]').first().click();
  await expect(manual.getByRole("img", { name: /Four panels/ })).not.toHaveJSProperty(
    "naturalWidth",
    0,
  );
});

test("every link and picture in the manual leads somewhere", () => {
  const pages = readdirSync("dist/manual", { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".html"))
    .map((name) => join("dist/manual", name));
  expect(pages.length).toBeGreaterThan(readdirSync("../docs").length);
  const broken = pages.flatMap((page) =>
    [...readFileSync(page, "utf8").matchAll(/ (?:href|src)="(?!https:)([^"#]*)#?([^"]*)"/g)]
      .filter(([, path, fragment]) => {
        const file = path ? join(dirname(page), path) : page;
        if (!existsSync(file)) return true;
        const isHeading = fragment && !fragment.startsWith("1.");
        return isHeading && !readFileSync(file, "utf8").includes(`id="${fragment}"`);
      })
      .map(([link]) => page + link),
  );
  expect(broken).toEqual([]);
});

test("the manual waits for the engine, keeps the theme, fits a phone and opens its examples", async ({
  page,
  context,
}) => {
  const [asked, errors]: [string[], string[]] = [[], []];
  context.on("request", (request) => asked.push(request.url()));
  await context.route("**/engine/**", () => {});
  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto("./");
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await press(page, "Switch between light and dark");
  expect(asked.filter((url) => url.includes("manual"))).toEqual([]);
  for (const name of readdirSync("../docs").filter((each) => each.endsWith(".md"))) {
    await page.goto(`manual/docs/${name.replace(".md", ".html")}`);
    expect(await overflowOf(page.locator("html")), name).toBe(0);
  }
  expect(errors).toEqual([]);
  await page.goto("manual/docs/best-play.html");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  await page.getByRole("link", { name: "pig.dice" }).first().click();
  await page.getByRole("link", { name: "Open it in Rollin" }).click();
  await expect(editor(page)).toContainText("oppose");
});

test("the reference opens a game with its rule of thumb", async ({ loaded: page }) => {
  await press(page, "Reference");
  await page.getByRole("button", { name: /until move == "hold"/ }).click();
  await expect(page.locator("#odds-results .headlines")).toContainText("by your rule");
});

test("an error leaves the text its height, and every control is shown", async ({
  loaded: page,
}) => {
  const params = [..."abcef"].map((name) => `param ${name} = 1\n`).join("");
  await open(page, { source: `${params}${"x = d6\n".repeat(40)}result x` });
  await expect(page.getByRole("textbox", { name: "f", exact: true })).toBeInViewport({ ratio: 1 });
  const before = await page.locator("#editor").boundingBox();
  await editor(page).press("ControlOrMeta+End");
  await page.keyboard.insertText(" +* 2");
  await expect(page.locator("#problem p")).toBeInViewport({ ratio: 1 });
  expect((await page.locator("#editor").boundingBox())?.height).toBe(before?.height);
  await expect(page.locator(".cm-line").last()).toBeInViewport({ ratio: 0.9 });
});

test("in Project, the charts fit the screen, under what is rolled", async ({ page }) => {
  const averages = "for n in (1, 2, 5, 30): output (n)d6 / n";
  const money = {
    source: example("Rollin9"),
    tab: "simulate",
    track: "money",
    ran: "1",
    trials: "500",
  };
  await page.goto("./");
  await press(page, "Project");
  for (const [work, heading, count] of [
    [{ source: "4d6kh3" }, "4d6kh3", 1],
    [{ source: averages }, averages, 4],
    [money, "until the money runs out", 3],
  ] as const) {
    await page.goto(link(work));
    const results = page.locator(".results:visible");
    await expect(results.locator(".heading")).toContainText(heading, { useInnerText: true });
    await expect(results.getByRole("img")).toHaveCount(count);
    for (const [width, height] of [
      [1024, 768],
      [1280, 720],
      [1920, 1080],
    ] as const) {
      await page.setViewportSize({ width, height });
      await expect(results.locator(".charts")).toBeInViewport({ ratio: 0.999 });
    }
  }
});

test("no figure is cut off at the edge", async ({ page }) => {
  const rules = { move: '"hold" if turn >= 10 else "roll"' };
  await open(page, { source: example("games/pig"), settings: { goal: "20" }, rules });
  expect(await overflowOf(page.locator(".table", { hasText: "times a game" }))).toBe(0);

  await page.setViewportSize({ width: 390, height: 844 });
  expect(await overflowOf(page.locator(".table", { hasText: "times a game" }))).toBe(0);
  await open(page, { source: "1000 * d100" });
  expect(await overflowOf(page.locator(".report > *", { hasText: "quantile" }).first())).toBe(0);
  await open(page, { source: example("Rollin9"), tab: "roll" });
  const rolls = ["2 + 3 = 5 Total: $18", "4 + 3 = 7 Total: $22", "2 + 3 = 5 Total: $20"];
  const lines = rolls.map((roll, at) => `Roll ${at + 1}: ${roll}`);
  await page.getByLabel("Check your output").fill(["Starting amount: $20", ...lines].join("\n"));
  await press(page, "Check output");
  expect(await overflowOf(page.locator("#verdict pre").first())).toBe(0);
});

test("the page links to the licences of what it ships", async ({ page, context }) => {
  await context.route("**/engine/**", () => {});
  await page.goto("./");
  await page.getByRole("link", { name: /Licences/ }).click();
  const sections = (await page.locator("body").innerText()).split("=".repeat(80));
  const textOf = (name: string) =>
    sections[sections.findIndex((each) => each.startsWith(`\n${name} `)) + 1];
  expect(textOf("Pyodide")).toContain("Mozilla Public License Version 2.0");
  expect(textOf("CPython")).toMatch(/Copyright \(c\) 2001.* Python Software Foundation/);
  for (const name of ["FLINT", "GMP", "MPFR"]) {
    expect(textOf(name), name).toContain("GNU LESSER GENERAL PUBLIC LICENSE");
  }
  const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  for (const name of [...Object.keys(dependencies), "d3-scale", "workbox-core", "lark"]) {
    expect(textOf(name), name).toMatch(/^\s+(MIT License\s+)?Copyright/);
  }
});

test("text from a link is only ever text", async ({ loaded: page }) => {
  const markup = "</text><img id=x src=x onerror=alert(1)>";
  const source = `# ${markup}\noutput d{"${markup}", "=1+1"} named "${markup}"\noutput d{"=1+1"}`;
  await open(page, { source });
  await expect(page.getByRole("heading", { name: markup })).toBeVisible();
  await expect(page.getByRole("rowheader", { name: markup })).toBeVisible();
  await expect(page.locator("#x")).toHaveCount(0);
  expect(await downloaded(page, "Download CSV")).toContain(",'=1+1,");
  const parts = await page.evaluate(
    (svg) => {
      const file = new DOMParser().parseFromString(svg, "image/svg+xml");
      return [
        file.querySelectorAll("parsererror, img").length,
        file.querySelector("text")?.textContent,
      ];
    },
    await downloaded(page, "Download SVG"),
  );
  expect(parts).toEqual([0, markup]);
});

test("each tab and dialog fits a phone, and passes axe in light and dark", async ({
  loaded: page,
}) => {
  async function check() {
    const { violations } = await new AxeBuilder({ page }).analyze();
    expect(
      violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    ).toEqual([]);
    expect(
      await page.evaluate(() => document.documentElement.scrollWidth - innerWidth),
    ).toBeLessThanOrEqual(0);
  }
  await page.setViewportSize({ width: 360, height: 740 });
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await open(page, { source: example("damage"), trials: "500" });
    await expect(page.getByRole("img", { name: /chart/ })).toBeVisible();
    await check();
    for (const [tab, shown] of [
      ["Roll", ".die"],
      ["Simulate", "#simulate-results table"],
    ] as const) {
      await page.getByRole("tab", { selected: true }).press("ArrowRight");
      await press(page, tab);
      await expect(page.locator(shown).first()).toBeVisible();
      await check();
    }
    await page.getByRole("tab", { name: "Real rolls" }).click();
    await type(page, "d4");
    await page.getByLabel("Type or paste real rolls").fill("1 2 3 4 ".repeat(9));
    await expect(page.locator("#fit-results figure")).toBeVisible();
    // An earlier report is shown, dimmed, until the new one comes.
    await expect(page.locator("#fit-results")).not.toHaveAttribute("aria-busy", "true");
    await check();
    await open(page, { source: example("games/five_of_a_kind") });
    await expect(page.getByRole("button", { name: "Play it" })).toBeVisible();
    await check();
    await press(page, "Play it");
    await page.locator(".tap").first().click();
    await check();
    await open(page, { source: example("Rollin4"), tab: "roll" });
    await page.getByLabel("Check your output").fill("Roll 1: 5\nDONE!");
    await press(page, "Check output");
    await expect(page.locator("#verdict h3")).toBeVisible();
    await check();
    for (const dialog of ["Labs", "Examples", "Reference"]) {
      await press(page, dialog);
      await check();
      await page.keyboard.press("Escape");
    }
  }
  await page.setViewportSize({ width: 1280, height: 720 });
});
