/** What a newcomer, a student and a teacher each come to do. */

import { expect } from "@playwright/test";
import { editor, example, link, open, press, test } from "./support.ts";

test("typing on a fresh page gives a chart, and never costs earlier work", async ({ page }) => {
  for (const [source, mean] of [
    ["4d6kh3", "12.245"],
    ["3d4", "7.5"],
  ] as const) {
    await page.goto("./");
    await expect(editor(page)).toBeFocused();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type(source);
    await expect(page.locator(".headlines strong").first()).toHaveText(mean);
    await expect(page.getByRole("img", { name: /chart/ })).toBeVisible();
  }
  await press(page, "Examples");
  await expect(page.locator("#own-work strong")).toHaveText(["3d4", "4d6kh3"]);
});

test("a student finds a lab, and is told what is wrong with their output", async ({
  loaded: page,
}) => {
  await press(page, "Labs");
  await page.getByRole("button", { name: /^Rollin7/ }).click();
  await expect(page.locator("#lab-task")).toContainText("Stop after the first 7 or 11");
  await expect(page.locator("#roll-now pre")).toContainText("DONE!");
  await page.waitForTimeout(500); // The address follows the work after a moment.
  const address = page.url();
  await page.getByLabel("Check your output").fill("Roll 1: 3 + 4 = 7\nRoll 2: 5 + 6 = 11\nDONE!");
  await press(page, "Check output");
  await expect(page.locator("#verdict")).toContainText(/stopping rule.*line: +2/s);
  await press(page, "Share");
  expect(page.url()).toBe(address);
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain(
    "3 + 4",
  );
  await press(page, "Dismiss");
});

test("a slow histogram grows a few trials at a time, up to the seed's own counts", async ({
  loaded: page,
}) => {
  const work = { source: "2d6", tab: "simulate", seed: "3", trials: "15" };
  const trials = page.locator("#simulate-results .headlines strong").last();
  const table = page.locator("#simulate-results table").last();
  await open(page, { ...work, slowly: true });
  await press(page, "Simulate");
  await expect.poll(async () => Number(await trials.innerText())).toBeLessThan(10);
  await expect(page.getByRole("button", { name: "Download CSV" })).toBeVisible();
  const slow = (await table.textContent()) ?? "";
  await page.getByLabel("Slowly").uncheck();
  await press(page, "Simulate");
  await expect(trials).toHaveText("15");
  await expect(table).toHaveText(slow);
});

test("paths over time and the running mean are drawn, and their link shows the same", async ({
  loaded: page,
}) => {
  const results = page.locator("#simulate-results");
  await open(page, { source: example("Rollin9"), tab: "simulate", trials: "2000" });
  await page.getByLabel("Follow over time").selectOption("money");
  await page.getByLabel("Running mean").check();
  await press(page, "Simulate");
  await expect(page.getByRole("button", { name: "Download CSV" })).toBeVisible();
  await expect(page.getByRole("img", { name: /money for each step/ })).toBeVisible();
  await expect(page.getByRole("img", { name: /mean for each trials/ })).toBeVisible();
  const report = (await results.locator(".report").textContent()) ?? "";
  await press(page, "Share");
  const shared = await page.getByLabel("Link").inputValue();
  await page.goto(link({ source: "d4" }));
  await page.goto(`${shared}%3E%22`); // As when it was written inside brackets and quotes.
  await expect(results.locator(".report")).toHaveText(report);
});

test("a class's rolls are tested as they are pasted", async ({ loaded: page }) => {
  await open(page, { source: "d6", tab: "fit" });
  await page
    .getByLabel("Type or paste real rolls")
    .fill("Face\tCount\n1\t5\n2\t8\n3\t9\n4\t8\n5\t10\n6\t20");
  await page.getByRole("button", { name: "These are counts" }).click();
  await expect(page.getByLabel("Faces with counts")).toBeChecked();
  await expect(page.locator("#fit-results .headlines strong")).toHaveText([
    "Unusual",
    "60",
    "0.0199",
  ]);
  await page.getByLabel("Faces with counts").uncheck();
});

test("a column of a sheet is chosen by a tap, and kept through a reload", async ({
  loaded: page,
}) => {
  await open(page, { source: "d6", tab: "fit" });
  const rows = [3, 6, 1, 1, 4, 6, 2, 5].map((roll, at) => `${1 + (at % 2)}\t${roll}`);
  await page.getByLabel("Type or paste real rolls").fill(rows.join("\n"));
  await expect(page.locator("#fit-results")).toContainText("looks like row numbers");
  await expect(page.locator("#sheet mark")).toHaveCount(0);
  await page.getByRole("button", { name: "Column B", exact: true }).click();
  await expect(page.locator("#sheet mark")).toHaveText(rows.map((row) => row.slice(2)));
  await page.getByLabel("Whose die?").selectOption("A");
  await expect(page.locator("#fit-results")).toContainText("No row below stands out");
  await page.reload();
  await expect(page.locator("#sheet")).toContainText("8 rolls from column B", { timeout: 60_000 });
  await expect(page.getByLabel("Whose die?")).toHaveValue("A");
  await page.getByRole("button", { name: "Read it afresh" }).click();
  await expect(page.locator("#sheet mark")).toHaveCount(0);
});
