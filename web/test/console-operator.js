// An operator of the console, who uses only what is on the screen.

import { ADMIN_TOKEN } from "../../clients/js/test/support/server.js";
import { openPage } from "./browser.js";

/** The colour of players on the map. */
const PLAYER_RGB = [0x7c, 0xe0, 0xff];

/** Chromium logs each refusal as an error. */
export const refusalOf = (path) => new RegExp(`status of 4\\d\\d.*/api/${path}`);

export class Operator {
  /** Opens the console, and signs in through the address unless `fragment` says otherwise. */
  static async open(test, browser, url, { fragment = `#token=${ADMIN_TOKEN}`, ...options } = {}) {
    return Object.assign(new Operator(), await openPage(test, browser, url + fragment, options));
  }

  get dialog() {
    return this.page.getByRole("dialog");
  }

  region(name) {
    return this.page.getByRole("region", { name, exact: true });
  }

  /** The rows of a region's table that have all these texts. */
  row(region, ...texts) {
    const rows = this.region(region).getByRole("row");
    return texts.reduce((found, hasText) => found.filter({ hasText }), rows);
  }

  sees(text, within = this.page) {
    return within.getByText(text).filter({ visible: true }).first().waitFor();
  }

  click(name, within = this.page) {
    return within.getByRole("button", { name, exact: true }).click();
  }

  follow(name, within = this.page) {
    return within.getByRole("link", { name, exact: true }).click();
  }

  goTo(name) {
    return this.follow(name, this.page.getByRole("navigation", { name: "Pages" }));
  }

  async find(name) {
    await this.goTo("Characters");
    await this.page.getByLabel("Find by name").fill(name.toLowerCase());
    await this.region("Characters").getByText(name, { exact: true }).click();
    await this.seesCharacter(name);
  }

  seesCharacter(name) {
    return this.region("Profile").getByRole("heading", { name, exact: true }).waitFor();
  }

  /** From a character's page. */
  async openAccount() {
    await this.region("Profile").getByRole("link").first().click();
    await this.region("Account").waitFor();
  }

  /** Reads what is shown only once, and puts it away. */
  async takeSecret(label) {
    const secret = await this.dialog
      .getByRole("textbox", { name: label, exact: true })
      .inputValue();
    await this.click("Done");
    await this.page.locator("dialog").waitFor({ state: "detached" });
    return secret;
  }

  /** Opens a command's dialog, fills it in and confirms it. */
  async attempt(verb, fields = {}, within = this.page) {
    await this.click(verb, within);
    for (const [label, value] of Object.entries(fields)) {
      const field = this.dialog.getByLabel(label, { exact: true });
      const isChoice = await field.evaluate((element) => element.tagName === "SELECT");
      await (isChoice ? field.selectOption(value) : field.fill(value));
    }
    await this.click(verb, this.dialog);
  }

  /** Like `attempt`, and waits for its success. */
  async perform(verb, fields, within) {
    await this.attempt(verb, fields, within);
    await this.page.locator("dialog").waitFor({ state: "detached" });
  }

  /** How many pixels the map draws beside the zone's ground. */
  pixelsOffTheGround() {
    return this.region("Map").evaluate((map) => {
      const [ground, contents] = [...map.querySelectorAll("canvas")].map(
        (canvas) => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data,
      );
      return contents.filter((alpha, at) => at % 4 === 3 && alpha > 0 && ground[at] === 0).length;
    });
  }

  /** Where the map draws a player, as pixels of the page. */
  async playerOnMap() {
    const canvas = await this.page.getByRole("img", { name: "Map of the zone" }).elementHandle();
    const locate = ([canvas, rgb]) => {
      const { data, width } = canvas
        .getContext("2d")
        .getImageData(0, 0, canvas.width, canvas.height);
      const { left, top } = canvas.getBoundingClientRect();
      for (let pixel = 0; 4 * pixel < data.length; pixel++) {
        if (rgb.every((level, channel) => data[4 * pixel + channel] === level)) {
          // This is the top of the dot.
          return { x: left + (pixel % width) + 1, y: top + Math.floor(pixel / width) + 4 };
        }
      }
      return undefined;
    };
    return (await this.page.waitForFunction(locate, [canvas, PLAYER_RGB])).jsonValue();
  }
}
