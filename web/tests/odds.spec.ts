import { expect } from "@playwright/test";
import { downloaded, editor, example, open, press, rollin, test, type } from "./support.ts";

const RESULTS = "#odds-results";

test("the odds and the reading follow the text", async ({ loaded: page }) => {
  await open(page, { source: "2d6" });
  await expect(page.getByRole("row", { name: "7 16.667% 58.333% 58.333%" })).toBeVisible();
  await type(page, "4d6kh3");
  await expect(page.locator(RESULTS)).toContainText("mean 15869/1296");
  await expect(page.locator("#reading")).toHaveText("roll 4d6, keep the highest 3");
  await page.getByLabel("Fractions").check();
  await expect(page.getByRole("row", { name: "18 7/432 7/432 1" })).toBeVisible();
  expect(await downloaded(page, "Download CSV")).toBe(rollin(["odds", "4d6kh3", "--csv"]));
  expect(await downloaded(page, "Download .dice")).toBe("4d6kh3\n");
});

test("figures are as honest as in the terminal", async ({ loaded: page }) => {
  await open(page, { source: example("Rollin9") });
  for (const line of rollin(["odds", "Rollin9"]).trim().split("\n").slice(-6)) {
    await expect(page.locator(RESULTS)).toContainText(line);
  }
});

test("outputs stand side by side in each view", async ({ loaded: page }) => {
  await open(page, { source: 'output 2d6\noutput d12 named "axe"' });
  await expect(page.getByRole("row", { name: "10 8.333% 8.333%" })).toBeVisible();
  await page.getByLabel("At least").check();
  await expect(page.getByRole("row", { name: "10 16.667% 25.000%" })).toBeVisible();
  await expect(page.getByRole("img", { name: /chance of at least/ })).toBeVisible();
  await page.getByLabel("At most").check();
  await expect(page.getByRole("row", { name: "10 91.667% 83.333%" })).toBeVisible();
});

test("pairs make a heat map", async ({ loaded: page }) => {
  await open(page, { source: "a, b = d4, d6\nresult a, b" });
  await expect(page.getByRole("img", { name: /heat map.* a and b/ }).locator("rect")).toHaveCount(
    24,
  );
});

test("a param is a control, and can be swept", async ({ loaded: page }) => {
  await open(page, { source: "param ac = 15\nparam plus = 2\nresult d20 + plus >= ac" });
  await expect(page.locator(RESULTS)).toContainText("40% (2/5)");
  await page.getByLabel("Slide ac").press("ArrowRight");
  await expect(page.locator(RESULTS)).toContainText("35% (7/20)");
  await press(page, "Sweep ac");
  await expect(page.getByRole("row", { name: "13 50.000%" })).toBeVisible();
  await page.getByLabel("plus", { exact: true }).fill("0, 5");
  await expect(page.getByRole("img", { name: /heat map/ }).locator("rect")).toHaveCount(14);
  await page.getByLabel("plus", { exact: true }).fill("9..1");
  await expect(page.locator("#problem")).toContainText("write 1..9");
  await type(page, "param ac = 11\nparam plus = 0\nresult d20 + plus >= ac");
  await expect(page.locator(RESULTS)).toContainText("50% (1/2)");
});

test("an error is underlined in place, with its hint", async ({ loaded: page }) => {
  await open(page, { source: "# 🎲🎲\nmoney = 20\nresult monye + d6" });
  await expect(page.locator(".cm-lintRange-error")).toHaveText("monye");
  await expect(page.locator("#problem")).toContainText("did you mean money?");
  await expect(page.locator(`${RESULTS} svg`)).toHaveCount(0);
  await type(page, "d6");
  await expect(page.locator(RESULTS)).toContainText("mean 7/2");
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(0);
});

test("words are coloured and completed", async ({ loaded: page }) => {
  await open(page, { source: "result 4d6kh3 + " });
  await expect(page.locator(".dice")).toHaveText("4d6kh3");
  await expect(page.locator(".keyword")).toHaveText("result");
  await editor(page).press("End");
  await page.keyboard.type("matc");
  await page.getByRole("option", { name: /matches/ }).click();
  await page.keyboard.type("5d6");
  await expect(editor(page)).toHaveText("result 4d6kh3 + matches(5d6)");
});

test("an old answer never shows under newer text", async ({ loaded: page }) => {
  await open(page, { source: "d1" });
  await expect(page.locator(RESULTS)).toContainText("mean 1");
  const seen = await page.evaluateHandle(() => {
    const pairs: string[][] = [];
    const text = (selector: string) => document.querySelector(selector)?.textContent ?? "";
    const look = () => pairs.push([text(".cm-content"), text("#odds-results .notes p")]);
    new MutationObserver(look).observe(document.body, {
      subtree: true,
      childList: true,
      characterData: true,
    });
    return pairs;
  });
  await editor(page).press("End");
  for (const pause of [0, 20, 40, 60, 80, 120]) await page.keyboard.type("+1+1", { delay: pause });
  await expect(page.locator(RESULTS)).toContainText("mean 13");
  const answered = (await seen.jsonValue()).filter(([, mean]) => mean);
  expect(answered.length).toBeGreaterThan(0);
  for (const [source = "", mean] of answered)
    expect(mean).toBe(`mean ${source.split("1").length - 1}`);
});

test("every example opens", async ({ loaded: page }) => {
  await press(page, "Examples");
  const count = await page.locator("#examples button").count();
  expect(count).toBeGreaterThan(20);
  for (let at = 0; at < count; at++) {
    const card = page.locator("#examples button").nth(at);
    const title = await card.locator("span").innerText();
    await card.click();
    await expect(editor(page)).toContainText(title);
    await expect(
      page.locator(`${RESULTS} svg, #roll-now pre`).filter({ visible: true }).first(),
    ).toBeVisible();
    await press(page, "Examples");
  }
  await page.keyboard.press("Escape");
});

test("a tip gives every series, and a tiny chance is written plainly", async ({ loaded: page }) => {
  await open(page, { source: 'output 20d6 named "many"\noutput 6d20 named "few"' });
  await expect(page.getByRole("row", { name: /^120 <0.001% <0.001%/ })).toBeVisible();
  await page.locator("figure svg").hover();
  await expect(page.locator("figure svg")).toContainText(/many: .*%.*few: .*%/);
});

test("a bad value in a control takes the old reading away", async ({ loaded: page }) => {
  await open(page, { source: "param n = 3\nresult d(n)" });
  await expect(page.locator("#reading")).toContainText("set n to 3");
  await page.getByLabel("n", { exact: true }).fill("x");
  await expect(page.locator("#problem")).toContainText("n cannot be 'x'");
  await expect(page.locator("#reading")).toBeEmpty();
});

test("a picture has all of a long title, and the params", async ({ loaded: page }) => {
  const source = `# ${"A long title. ".repeat(12)}The end.\nparam ac = 15\nresult d20 >= ac`;
  await open(page, { source, settings: { ac: "18" } });
  await expect(page.locator(RESULTS)).toContainText("15%");
  const lines = [...(await downloaded(page, "Download SVG")).matchAll(/font-size="15">(.*?)</g)];
  expect(lines.map(([, line]) => line).slice(2)).toEqual([
    expect.stringMatching(/The end\.$/),
    "ac = 18",
  ]);
});

test("the editor dedents, and Tab completes a param from its name on", async ({ loaded: page }) => {
  await press(page, "Examples");
  await press(page, "New");
  await page.keyboard.type("par");
  await expect(page.getByRole("option", { name: /param/ })).toBeVisible();
  await page.waitForTimeout(100); // The list ignores keys for a moment after it opens.
  for (const text of ["n", "4"]) {
    await page.keyboard.press("Tab");
    await page.keyboard.type(text);
  }
  await page.keyboard.type("\nif d6 > n:\nresult 1\nelse:\nresult 2");
  await expect(page.locator(".cm-line")).toHaveText([
    /^param n = 4$/,
    /^if/,
    /^ {4}result/,
    /^else:$/,
    /^ {4}result/,
  ]);
});

test("an AnyDice program is one click from its odds, and its link keeps the notation", async ({
  loaded: page,
}) => {
  await open(page, {
    source: '\\ Scores \\\noutput [highest 3 of 4d6] named "a"\noutput d{} named "a"',
  });
  await press(page, "Read it as AnyDice");
  await expect(page.locator(`${RESULTS} .headlines`)).toContainText("12.245");
  await expect(page.locator(RESULTS)).toContainText("a: no results");
  await expect(page.locator(".comment")).toHaveText("\\ Scores \\");
  await expect(page.locator("#dialect :checked")).toHaveText("AnyDice");
  expect(await downloaded(page, "Download .dice")).toMatch(/^dialect anydice\n/);
  await page.getByRole("tab", { name: "Roll", exact: true }).click();
  await press(page, "Roll");
  await expect(page.locator("#roll-now")).toContainText("has only exact odds");
});

test("a sweep is tuned by what is wanted of it", async ({ loaded: page }) => {
  const source = "param ac = 15\nparam bonus = 5\nparam dice = 1\n(dice)d20 + bonus >= ac";
  await open(page, { source });
  await expect(page.getByLabel("Find the setting with")).toBeHidden();
  await open(page, { source, settings: { ac: "10..20:5", bonus: "0..1", dice: "1..2" } });
  await page.getByLabel("Find the setting with").fill("result=31%");
  await expect(page.locator(".headlines:visible strong")).toHaveText(["15", "0", "1", "30.000%"]);
});
