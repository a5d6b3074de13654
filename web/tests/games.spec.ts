import { expect } from "@playwright/test";
import { example, open, press, rollin, test, type } from "./support.ts";

test("a game shows its value and its strategy", async ({ loaded: page }) => {
  await open(page, { source: example("games/pig_alone"), settings: { goal: "40" } });
  const command = ["best", "../examples/games/pig_alone.dice", "--set", "goal=40"];
  const value = rollin(command).split("\n")[1] ?? "";
  expect(value).toContain("With best play");
  await expect(page.locator("#panel")).toContainText(value);
  await expect(page.getByRole("img", { name: /grid of the best move/ })).toBeVisible();
});

test("Pig for two solves, and says who wins", async ({ loaded: page }) => {
  await open(page, { source: example("games/pig") });
  await expect(page.locator(".headlines:visible")).toContainText("53.059%");
  await open(page, { source: example("games/pig"), settings: { goal: "10" }, seed: "1" });
  await press(page, "Play it");
  const ending = page.locator("#roll-now .outcome");
  const hold = page.getByRole("button", { name: "hold" });
  for (let picks = 1; ; picks++) {
    await expect(hold.or(ending)).toBeVisible();
    if (await ending.isVisible()) break;
    await hold.click();
    await expect(page.locator(".pick:visible")).toHaveCount(picks);
  }
  await expect(ending).toContainText("The opponent wins");
  await expect(page.locator("#roll-now .theirs").first()).toContainText("The opponent’s");
});

test("a person plays against the strategy, and learns what a choice cost", async ({
  loaded: page,
}) => {
  await open(page, { source: "choose n in 1..3\noppose m in 1..2\nmaximize n * m", tab: "roll" });
  await expect(page.locator("#roll-now")).toContainText("This is a game");
  await press(page, "Play");
  await press(page, "1");
  await expect(page.locator("#roll-now .log")).toContainText("That cost 2");
  await expect(page.locator("#roll-now .log")).toContainText("The opponent picks 1.");
  await expect(page.locator("#roll-now .outcome")).toContainText("You end with 1");
});

test("Yahtzee is played by tapping dice", async ({ loaded: page }) => {
  await open(page, { source: example("games/yahtzee"), settings: { boxes: "9" }, seed: "1" });
  await expect(page.locator(".headlines:visible")).toContainText("131.46");
  await press(page, "Play it");
  const highest = page.locator(".tap").last();
  await highest.click();
  const face = await highest.textContent();
  await press(page, `Take ${face}`);
  await expect(page.locator("#roll-now .pick")).toHaveText(`You picked keep: ${face}`);
  await expect(page.locator(".turn:last-child .die")).toHaveCount(4);
  await expect(page.locator(".tap[aria-pressed=true]")).toHaveText([face ?? ""]);
  await expect(page.locator(".standing")).toContainText("score0");
});

test("a rule of thumb is compared with best play", async ({ loaded: page }) => {
  await open(page, { source: example("games/pig_alone") });
  await page.getByLabel("Rule of thumb for move").fill("hold if turn >= 20 else roll");
  await press(page, "Compare");
  await expect(page.locator(".headlines:visible")).toContainText(/12.545.*by your rule12.637/);
});

const TWO_ROUNDS = "x = d100\nchoose a in 1..2\ny = d100\nchoose b in 3..4\nmaximize x * a + y * b";

test("a game is kept through all but Start again", async ({ loaded: page }) => {
  const screen = page.locator("#roll-now .log");
  const second = page.getByRole("button", { name: "3", exact: true });
  const reload = async () => {
    await page.waitForTimeout(500); // The address follows the work after a moment.
    await page.reload();
  };
  await open(page, { source: TWO_ROUNDS, tab: "roll" });
  await press(page, "Play");
  await press(page, "2");
  await expect(second).toBeFocused();
  const soFar = (await screen.textContent()) ?? "";

  await reload();
  await press(page, "Stop");
  await press(page, "Play");
  await expect(screen).toHaveText(soFar);

  await page.getByRole("tab", { name: "Odds" }).click();
  await page.getByLabel("Rule of thumb for a").fill("1");
  await page.getByLabel("Rule of thumb for a").press("Enter");
  await page.evaluate(() => sessionStorage.removeItem("rollin.unfinished")); // As in a new tab.
  await reload();
  await press(page, "Play it");
  await expect(screen).toHaveText(soFar);

  page.once("dialog", (dialog) => dialog.dismiss());
  await press(page, "Start again");
  await expect(screen).toHaveText(soFar);
  for (const interrupt of [
    () => page.getByLabel("Seed").fill("5"),
    () => type(page, "2d6"),
    async () => {
      page.once("dialog", (dialog) => dialog.accept());
      await press(page, "Start again");
    },
  ]) {
    await interrupt();
    await expect(second).toHaveCount(0);
    await page.locator("#roll-history summary").filter({ hasText: "Unfinished" }).first().click();
    await press(page, "Continue");
    await expect(screen).toHaveText(soFar);
    await expect(page.getByLabel("Seed")).toHaveValue("");
  }
  const [x = 0, y = 0] = (await screen.locator(".face").allTextContents()).map(Number);
  await press(page, "4");
  await expect(page.locator("#roll-now .outcome")).toContainText(`You end with ${2 * x + 4 * y}`);
  await press(page, "Undo");
  await expect(screen).toHaveText(soFar);
});

test("a game that an earlier release kept goes on", async ({ loaded: page }) => {
  const source = `${TWO_ROUNDS} + 1`;
  const rules = { a: "1" };
  const key = JSON.stringify([JSON.stringify([source, {}, "default", rules]), "", ""]);
  const saved = JSON.stringify({ key, answers: ["1"], dice: { rng: "default", seed: "7" } });
  await page.evaluate((text) => sessionStorage.setItem("rollin.unfinished", text), saved);
  await open(page, { source, rules, tab: "roll" });
  const [x, y] = JSON.parse(rollin(["roll", "d100, d100", "--seed", "7", "--json"])).result;
  await press(page, "3");
  await expect(page.locator("#roll-now .outcome")).toContainText(`with ${2 * x + 3 * y + 1}`);
});

test("a double tap makes one move", async ({ loaded: page }) => {
  await open(page, { source: example("games/delve"), tab: "roll", seed: "2" });
  await press(page, "Play");
  const sneak = page.getByRole("button", { name: "sneak" });
  await sneak.click({ trial: true });
  const { x = 0, y = 0 } = (await sneak.boundingBox()) ?? {};
  await page.mouse.click(x + 9, y + 9);
  await page.waitForTimeout(250);
  await page.mouse.click(x + 9, y + 9);
  await sneak.click({ trial: true });
  await expect(page.locator("#roll-now .pick")).toHaveCount(1);
});

test("typing a seed adds no roll to the history", async ({ loaded: page }) => {
  await open(page, { source: 'say "{d1000}"', tab: "roll" });
  await press(page, "Roll");
  await expect(page.locator("#roll-now .screen")).toBeVisible();
  const before = await page.locator("#roll-history > *").count();
  await page.getByLabel("Seed").pressSequentially("123", { delay: 300 });
  await expect(page.locator("#roll-now")).toContainText("seed 123");
  await expect(page.locator("#roll-history > *")).toHaveCount(before);
});

test("Liar's Dice is played with the other die unseen until the end", async ({ loaded: page }) => {
  await open(page, { source: example("games/liars_dice"), seed: "1" });
  await expect(page.locator(".headlines:visible")).toContainText("44.444%");
  await press(page, "Play it");
  await expect(page.locator(".standing")).toContainText("theirs?");
  await expect(page.locator("#roll-now .theirs")).toHaveCount(0);
  await press(page, "2 x 6");
  await expect(page.locator("#roll-now")).toContainText("What was hidden");
});
