import { expect } from "@playwright/test";
import { editor, example, link, open, press, ready, rollin, test, type } from "./support.ts";

const ATTACK = "param ac = 15\nresult d20 >= ac";

test("each notation is offered where the other may have been meant", async ({ loaded: page }) => {
  const results = page.locator("#odds-results");
  await open(page, { source: "output 8d6/2" });
  await press(page, "Read it as AnyDice");
  await expect(results).toContainText("13.75");
  await type(page, "4d6kh3");
  await press(page, "Read it as Rollin");
  await expect(results).toContainText("12.245");
  await expect(page.locator("#problem")).toBeEmpty();
});

test("a control keeps its value through a slip, and through cut and undo", async ({
  loaded: page,
}) => {
  const ac = page.getByLabel("ac", { exact: true });
  await open(page, { source: ATTACK, settings: { ac: "12" } });
  await expect(ac).toHaveValue("12");
  for (const _ of ["as it was opened", "once it has been edited"]) {
    await editor(page).press("ControlOrMeta+a");
    await editor(page).press("Delete");
    await expect(ac).toBeHidden();
    await editor(page).press("ControlOrMeta+z");
    await expect(ac).toHaveValue("12");
    await type(page, ATTACK.replace("ac", "ca"));
    await expect(ac).toBeHidden();
    await type(page, ATTACK);
    await expect(page.locator("#odds-results")).toContainText("45%");
  }
  await page.getByLabel("Slide ac").press("Home");
  await expect(ac).toHaveValue("0");
});

test("a param that is changed while the engine loads wins over its control", async ({
  page,
  context,
}) => {
  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  await context.route("**/rollin.zip", (route) => held.then(() => route.continue()));
  await page.goto(link({ source: ATTACK, settings: { ac: "12" } }));
  await type(page, ATTACK.replace("15", "20"));
  release();
  await ready(page);
  await expect(page.locator("#odds-results")).toContainText("5% (1/20)");
  await expect(page.getByLabel("ac", { exact: true })).toHaveValue("20");
});

test("a check names a control that has been moved", async ({ loaded: page }) => {
  const verdict = page.locator("#verdict");
  await open(page, { source: example("Rollin9"), tab: "roll", settings: { win: "4" } });
  await page.locator("#output").fill(rollin(["roll", "Rollin9", "--seed", "1"]));
  await press(page, "Check output");
  await expect(verdict).toContainText("The control for win is at 4, where the lab has 3.");
  await press(page, "Put the controls back");
  await expect(page.getByLabel("win", { exact: true })).toHaveValue("3");
  await press(page, "Check output");
  await expect(verdict).toContainText("This run shows no fault");
});

test("a question that would take too long can be given longer", async ({ loaded: page }) => {
  await open(page, { source: "400d100kh200" });
  await press(page, "Try for up to 5 minutes");
  await expect(page.locator("#odds-results")).toContainText(/Working out|300 seconds/);
});

test("a mistake in a rule is shown by its field alone", async ({ loaded: page }) => {
  const source = 'x = d6\nchoose move in ("roll", "hold")\nmaximize x if move == "hold" else d6';
  await open(page, { source, rules: { move: "y > 3" } });
  await expect(page.locator("#rules [role=status]")).toContainText("y");
  await expect(page.locator("#problem")).toBeEmpty();
  await expect(page.locator("#odds-results")).toContainText("see the note under the rule");
  await page.getByLabel("Rule of thumb for move").fill("hold");
  await press(page, "Compare");
  await expect(page.locator("#odds-results")).toContainText("4.25");
  await expect(page.locator("#rules [role=status]")).toBeEmpty();
});

test("real rolls are of one output, or of a plain die", async ({ loaded: page }) => {
  const results = page.locator("#fit-results");
  await open(page, { source: 'output d4 named "low"\noutput d8 named "high"', tab: "fit" });
  await page.locator("#rolls").fill("1 6 5 2");
  await press(page, "high");
  await expect(results).toContainText("Too few rolls");
  await press(page, "d6");
  await expect(editor(page)).toHaveText("d6");
  await expect(results).toContainText("Too few rolls");
  await expect(page.getByRole("group", { name: "What was rolled" })).toBeHidden();
  await page.locator("#rolls").fill("");
});

test("what is said of a seed or of a file goes when it no longer holds", async ({
  loaded: page,
}) => {
  await open(page, { source: ATTACK, settings: { ac: "1..3" }, tab: "roll", seed: "x" });
  await press(page, "Roll");
  await expect(page.locator("#roll-now")).toContainText("a seed is a whole number");
  await page.locator("#seed").fill("1");
  await expect(page.locator("#roll-now")).not.toContainText("a seed is a whole number");
  await press(page, "Download .dice");
  await expect(page.locator("#notice")).toContainText("--set");
  await type(page, "2d6");
  await expect(page.locator("#notice")).toBeEmpty();
});

test("a simulation heeds Slowly and the variable to follow as they change", async ({
  loaded: page,
}) => {
  const source = "a = 0\nb = 0\nfor i in 1..5:\n    a += d6\n    b += d4\nresult a + b";
  await open(page, { source, tab: "simulate", trials: "1e5", slowly: true, track: "a" });
  await press(page, "Simulate");
  await expect(page.getByRole("img", { name: /^.*\ba for each step/ })).toBeVisible();
  await page.getByLabel("Slowly").uncheck();
  await expect(page.getByRole("button", { name: "Download CSV" })).toBeVisible({ timeout: 20_000 });
  await page.getByLabel("Follow over time").selectOption("b");
  await expect(page.getByRole("img", { name: /\bb for each step/ })).toBeVisible();
});
