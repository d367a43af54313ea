// A player of the page, who uses only what is on the screen.

import { openPage } from "./browser.js";

export class Hero {
  /** Registers through the title screen, and skips the tutorial's reel unless told to watch it. */
  static async enter(
    test,
    browser,
    url,
    name,
    { watchesReel = false, account = name, ...options } = {},
  ) {
    const hero = Object.assign(new Hero(), { name }, await openPage(test, browser, url, options));
    await hero.page.getByLabel("Account").fill(account);
    await hero.page.getByLabel("Password").fill("correct horse");
    await hero.click("Register");
    await hero.page.getByLabel("Character name").fill(name);
    await hero.click("Create");
    if (!watchesReel) await hero.skipReel();
    await hero.goal("Talk to Elder").waitFor();
    return hero;
  }

  /** The reel may end by itself before a slow machine gets to click. */
  async skipReel() {
    await this.button("Skip").or(this.goal("Talk to Elder")).first().waitFor();
    await this.page.keyboard.press("Escape");
  }

  button(name, within = this.page) {
    return within.getByRole("button", { name, exact: true });
  }

  click(name, within) {
    return this.button(name, within).click();
  }

  region(name) {
    return this.page.getByRole("region", { name, exact: true });
  }

  /** A stack in the bag or worn, such as `Test Potion × 10`. */
  item(label) {
    return this.button(label, this.region("Bag"));
  }

  /** The tracked quest whose present goal has this text. */
  goal(text) {
    return this.region("Present quests").getByRole("button").filter({ hasText: text });
  }

  sees(text, within = this.page) {
    return within.getByText(text).first().waitFor();
  }

  hasMoney(amount) {
    return this.region("Bag").getByText(String(amount), { exact: true }).last().waitFor();
  }

  /** Opens a panel from the menu, unless it is open. */
  async open(title) {
    if (await this.region(title).isHidden()) {
      await this.click(title, this.page.getByRole("navigation", { name: "Menu" }));
    }
    await this.region(title).waitFor();
  }

  /** Uses a button of the list of what is nearby, such as `Shop: Smith`. */
  async visit(label) {
    await this.open("Nearby");
    await this.click(label);
  }

  async answerQuantity(quantity) {
    await this.page.getByLabel("Quantity").fill(String(quantity));
    await this.page.keyboard.press("Enter");
  }

  async say(text) {
    await this.page.getByLabel("Message", { exact: true }).fill("");
    await this.page.keyboard.type(text);
    await this.page.keyboard.press("Enter");
  }
}
