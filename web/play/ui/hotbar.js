// The numbered actions. Each keeps its key until the player gives it another.

import { recall, remember } from "../session.js";
import { button, byId, countdown, fill, icon, labelled, make, setText } from "./dom.js";
import { emptySlot, iconOf, tooltip } from "./items.js";
import { confirm, withTooltip } from "./popups.js";
import { spellFacts, spellIcon } from "./spells.js";

/** @import { Abilities } from "../abilities.js" */
/** @import { Controls } from "../controls.js" */
/** @import { Game } from "../game.js" */
/** @import { Child } from "./dom.js" */

/**
 * @typedef {object} Action
 * @property {string} name
 * @property {string} label
 * @property {Child[]} face
 * @property {() => Child[]} explain
 * @property {() => unknown} run
 */

const KEYS = [..."1234567890"];

/** An action's id is `attack`, `spell:NAME` or `item:TEMPLATE`. */
export class Hotbar {
  /** The id on each key, or `""`. It is replaced when it changes. @type {string[]} */
  keys;
  #game;
  /** Those that have had their chance of a free key. @type {Set<string>} */
  #met;
  /** Each spell's sweep, with the tick that it runs to. @type {Map<string, {element: HTMLElement, readyTick: number, seconds: number}>} */
  #cooldowns = new Map();

  /**
   * @param {Game} game
   * @param {Abilities} abilities
   */
  constructor(game, abilities) {
    this.#game = game;
    this.abilities = abilities;
    const { mirror } = game;
    const { keys = ["attack"], met = [] } = recall(`hotbar.${mirror.me?.name}`) ?? {};
    this.keys = KEYS.map((_, index) => keys[index] ?? "");
    this.#met = new Set(met);
    const spellNames = () => mirror.sheet.spells.map(({ name }) => name).join();
    game.watch(
      () => [mirror.inventory, game.catalog, spellNames(), this.keys],
      () => (this.#placeNewcomers(), this.#draw()),
      byId("hotbar"),
    );
    game.everyFrame(() => this.#sweep());
  }

  /** @param {Controls} controls */
  bindKeys(controls) {
    KEYS.forEach((key, index) => controls.bind(key, () => this.#actionOf(this.keys[index])?.run()));
  }

  /** @param {string} id */
  keyOf(id) {
    return KEYS.at(this.keys.includes(id) ? this.keys.indexOf(id) : KEYS.length);
  }

  /** Lets the player move an action. What had the new key takes its old one. @param {string} id */
  async askForKey(id) {
    const [select, old] = [labelled("Key", make("select", "")), this.keys.indexOf(id)];
    select.add(new Option("None", "-1"));
    KEYS.forEach((key, index) => {
      select.add(
        new Option(`${key}: ${this.#actionOf(this.keys[index])?.name ?? "free"}`, `${index}`),
      );
    });
    select.value = String(old);
    if (!(await confirm(`Which key for ${this.#actionOf(id)?.name}?`, "Set", select))) return;
    const wanted = Number(select.value);
    const displaced = this.keys[wanted] ?? "";
    this.#store(
      this.keys.map((other, at) => (at === wanted ? id : other === id ? displaced : other)),
    );
  }

  /** @param {string[]} keys */
  #store(keys) {
    this.keys = keys;
    remember(`hotbar.${this.#game.mirror.me?.name}`, { keys, met: [...this.#met] });
  }

  #placeNewcomers() {
    const game = this.#game;
    // Until the catalog says which items are usable, spells would take their keys.
    if (game.catalog.templates.length === 0 && game.mirror.inventory.items.length > 0) return;
    const usables = game.mirror.inventory.items.filter(
      ({ templateId }) => game.templateOf(templateId).usable,
    );
    for (const id of [
      ...usables.map(({ templateId }) => `item:${templateId}`),
      ...game.mirror.sheet.spells.map(({ name }) => `spell:${name}`),
    ]) {
      if (this.#met.has(id)) continue;
      this.#met.add(id);
      const free = this.keys.indexOf("");
      this.#store(this.keys.map((other, at) => (at === free ? id : other)));
    }
  }

  #draw() {
    const slots = this.keys.map((id, index) => {
      const [action, key] = [this.#actionOf(id), make("kbd", "", KEYS[index])];
      if (!action) return emptySlot();
      const sweep = id.startsWith("spell:") && this.#cooldownOf(id.slice("spell:".length)).element;
      const slot = button([...action.face, sweep, key], action.run, "slot");
      // A spell is pressed again and again until it is ready, and that costs nothing.
      if (sweep) slot.dataset.repeats = "";
      slot.ariaKeyShortcuts = KEYS[index];
      return withTooltip(labelled(action.label, slot), action.explain);
    });
    fill(byId("hotbar"), ...slots);
  }

  /** @param {string} name */
  #cooldownOf(name) {
    const cooldown = this.#cooldowns.get(name) ?? {
      element: make("i", "cooldown"),
      readyTick: 0,
      seconds: 0,
    };
    this.#cooldowns.set(name, cooldown);
    return cooldown;
  }

  #sweep() {
    const { sheet } = this.#game.mirror;
    for (const { name, readyTick, mana } of sheet.spells) {
      const [cooldown, left] = [this.#cooldownOf(name), this.#game.secondsUntil(readyTick)];
      // A shared cooldown has a length of its own.
      if (readyTick !== cooldown.readyTick) Object.assign(cooldown, { readyTick, seconds: left });
      const { element, seconds } = cooldown;
      element.style.setProperty("--left", `${Math.round((100 * left) / (seconds || 1))}%`);
      element.classList.toggle("drained", mana > sheet.mana);
      setText(element, left > 0 ? countdown(left) : "");
    }
  }

  /** @type {(id: string) => Action | undefined} */
  #actionOf(id) {
    const [game, { abilities }] = [this.#game, this];
    if (id === "attack") {
      const about = make("p", "dim", "Fights the target, or the nearest enemy.");
      const [face, explain] = [[icon("sword")], () => [make("h3", "", "Attack"), about]];
      return { name: "Attack", label: "Attack", face, explain, run: () => abilities.attack() };
    }
    if (id.startsWith("item:")) {
      const templateId = Number(id.slice("item:".length));
      const [name, quantity] = [game.itemName(templateId), game.countOf(templateId)];
      const count = make("b", quantity > 0 ? "quantity" : "quantity bad", `${quantity}`);
      return {
        name,
        label: `Use ${name}`,
        face: [iconOf(game.templateOf(templateId)), count],
        explain: () => tooltip(game, { templateId, quantity }),
        run: () => abilities.use(templateId),
      };
    }
    const find = () => game.mirror.sheet.spells.find(({ name }) => id === `spell:${name}`);
    const spell = find();
    if (!spell) return undefined;
    const name = game.named(spell.name);
    return {
      name,
      label: `Cast ${name}`,
      face: [spellIcon(spell.name)],
      explain: () => [make("h3", "", name), ...spellFacts(find() ?? spell)],
      run: () => abilities.cast(spell.name),
    };
  }
}
