// A player of the page, who uses only what is on the screen.

import { openPage } from "./browser.js";
import { fewFrames, noPixels } from "./thrift.js";

export const PHONE = { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true };

/** In the page: resolves once the camera has stayed within a few centimetres for three frames. */
async function cameraComesToRest() {
  const { Stage } = await import("/play/world/stage.js");
  const { drawGround } = Stage.prototype;
  let [rest, frames] = [{ x: NaN, y: NaN }, 0];
  await new Promise((resolve) => {
    Stage.prototype.drawGround = function (...words) {
      drawGround.apply(this, words);
      const isStill = Math.hypot(this.camera.x - rest.x, this.camera.y - rest.y) < 0.03;
      if (!isStill) [rest, frames] = [this.camera, 0];
      else if (++frames === 3) resolve();
    };
  });
  Stage.prototype.drawGround = drawGround;
}

export class Hero {
  /** Opens the title screen. Painting is most of a test's work, so it takes `paints` to get it all. */
  static async arrive(test, browser, url, { paints = false, ...options } = {}) {
    const screen = paints
      ? { deviceScaleFactor: 0.5, reducedMotion: "no-preference" }
      : { deviceScaleFactor: 0.25, scripts: [fewFrames, noPixels] };
    return Object.assign(new Hero(), await openPage(test, browser, url, { ...screen, ...options }));
  }

  /** Registers through the title screen, and skips the tutorial's reel unless told to watch it. */
  static async enter(
    test,
    browser,
    url,
    name,
    { watchesReel = false, account = name, ...options } = {},
  ) {
    const hero = Object.assign(await Hero.arrive(test, browser, url, options), { name });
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

  tab(name) {
    return this.page.getByRole("tab", { name, exact: true }).click();
  }

  /** Fills in the fields that are on the screen, by their labels. @param {Record<string, string | number>} values */
  async fill(values) {
    for (const [label, value] of Object.entries(values)) await this.field(label).fill(`${value}`);
  }

  field(label) {
    return this.page.getByLabel(label, { exact: true }).filter({ visible: true });
  }

  /** Presses a button of the question that is being asked. */
  agree(verb) {
    return this.click(verb, this.page.getByRole("dialog"));
  }

  /** Presses a button, and takes a choice from the menu that it opens. */
  async pick(label, choice, within) {
    await this.click(label, within);
    await this.page.getByRole("menuitem", { name: choice }).click();
  }

  async answerQuantity(quantity) {
    await this.page.getByLabel("Quantity").fill(String(quantity));
    await this.page.keyboard.press("Enter");
  }

  /** Does to a stack in the bag what its menu offers. */
  choose(label, choice) {
    return this.pick(label, choice, this.region("Bag"));
  }

  /** Waits for a line in the log, which stays there as a toast does not. */
  hears(text) {
    return this.sees(text, this.region("Chat"));
  }

  /** Rests the mouse on an element, and waits for this text in its tooltip. */
  async reads(element, text) {
    await element.hover();
    await this.sees(text, this.page.getByRole("tooltip"));
  }

  /** From now on, notes each toast, since one may be gone before a slow machine looks. */
  watchToasts() {
    return this.page.evaluate(() => {
      const toasts = (window.toasts = []);
      const note = ({ addedNodes }) => toasts.push(...[...addedNodes].map((it) => it.textContent));
      const observer = new MutationObserver((changes) => changes.forEach(note));
      observer.observe(document.getElementById("toasts"), { childList: true });
    });
  }

  /** @param {string | RegExp} pattern */
  async wasTold(pattern) {
    await this.page.waitForFunction(
      (sought) => window.toasts.some((text) => text.match(sought)),
      pattern,
    );
  }

  /** From now on, notes each text and each colour that is drawn on a canvas. */
  watchCanvases() {
    return this.page.evaluate(() => {
      const [drawn, pen] = [(window.drawn = new Set()), CanvasRenderingContext2D.prototype];
      const { fill, fillText } = (window.plainPen ??= { fill: pen.fill, fillText: pen.fillText });
      pen.fillText = function (text, ...rest) {
        drawn.add(`${this.canvas.id} ${text}`);
        fillText.call(this, text, ...rest);
      };
      pen.fill = function () {
        drawn.add(`${this.canvas.id} ${this.fillStyle}`);
        fill.call(this);
      };
    });
  }

  /** Waits until a text, or a colour as `rgba(1, 2, 3, 0.5)`, has been drawn since `watchCanvases`. */
  async draws(what, canvas = "world") {
    await this.page.waitForFunction((entry) => window.drawn.has(entry), `${canvas} ${what}`);
  }

  /** Waits until the world's canvas holds a picture, with more colours than a few flat fills give. */
  async seesPicture() {
    await this.page.waitForFunction(() => {
      const canvas = document.getElementById("world");
      const { data } = canvas.getContext("2d").getImageData(0, canvas.height / 2, canvas.width, 1);
      return new Set(new Uint32Array(data.buffer)).size > 50;
    });
  }

  /** Call before a click on the world, which finds only what the last frame drew. */
  seesStillWorld() {
    return this.page.evaluate(cameraComesToRest);
  }

  async say(text) {
    await this.page.getByLabel("Message", { exact: true }).fill("");
    await this.page.keyboard.type(text);
    await this.page.keyboard.press("Enter");
  }
}
