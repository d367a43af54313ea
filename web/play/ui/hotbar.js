// The numbered actions: attack, usable items and spells.

import { hashText } from "../world/noise.js";
import { use } from "./bag.js";
import { button, byId, fill, icon, labelled, make, titleOf } from "./dom.js";
import { emptySlot, iconOf, tooltip } from "./items.js";
import { withTooltip } from "./popups.js";

/** @import { Spell } from "/sdk/index.js" */
/** @import { Controls } from "../controls.js" */
/** @import { Game } from "../game.js" */
/** @import { Child } from "./dom.js" */

/**
 * @typedef {object} Action
 * @property {string} label
 * @property {Child[]} face
 * @property {() => Child[]} explain
 * @property {() => unknown} run
 */

const LEAST_SLOTS = 6;
const MOST_SLOTS = 9;
const MOST_ITEMS = 3;

/** @type {[RegExp, string][]} */
const SPELL_ICONS = [
  [/fire|flame/, "fire"],
  [/mend|heal|cure/, "heal"],
  [/haste|speed|shock|lightning/, "bolt"],
];

/** @type {(game: Game, controls: Controls) => void} */
export function showHotbar(game, controls) {
  const { mirror } = game;
  /** @type {Action[]} */
  let actions = [];
  /** Items keep their keys when the bag is sorted, or a stack runs out. @type {Set<number>} */
  const usables = new Set();
  /** Each outlives a redraw of the bar, with its sweep. @type {Map<string, HTMLElement>} */
  const cooldowns = new Map();

  const attack = () => {
    const enemy = controls.enemy();
    if (enemy) game.act({ attack: enemy.entityId });
  };
  game.watch(
    () => [mirror.inventory, game.catalog, mirror.sheet.spells.map(({ name }) => name).join()],
    () => {
      for (const { templateId } of mirror.inventory.items) {
        if (usables.size < MOST_ITEMS && game.templateOf(templateId).usable)
          usables.add(templateId);
      }
      const explain = () => [
        make("h3", "", "Attack"),
        make("p", "dim", "Fights the target, or the nearest enemy."),
      ];
      const [firstItem, ...otherItems] = [...usables].map((templateId) =>
        itemAction(game, templateId),
      );
      const spells = mirror.sheet.spells.map((spell) => {
        cooldowns.set(spell.name, cooldowns.get(spell.name) ?? make("i", "cooldown"));
        return spellAction(
          game,
          controls,
          spell,
          /** @type {HTMLElement} */ (cooldowns.get(spell.name)),
        );
      });
      actions = [
        { label: "Attack", face: [icon("sword")], explain, run: attack },
        firstItem,
        ...spells,
        ...otherItems,
      ]
        .filter(Boolean)
        .slice(0, MOST_SLOTS);
      const slots = actions.map(({ label, face, explain, run }, index) =>
        withTooltip(
          labelled(label, button([...face, make("kbd", "", `${index + 1}`)], run, "slot")),
          explain,
        ),
      );
      const blanks = Array.from({ length: LEAST_SLOTS - slots.length }, () => emptySlot());
      fill(byId("hotbar"), ...slots, ...blanks);
    },
  );
  for (let index = 0; index < MOST_SLOTS; index++)
    controls.bind(`${index + 1}`, () => actions[index]?.run());
}

/** @type {(game: Game, templateId: number) => Action} */
function itemAction(game, templateId) {
  const [template, quantity] = [game.templateOf(templateId), game.countOf(templateId)];
  return {
    label: `Use ${template.name}`,
    face: [iconOf(template), make("b", quantity > 0 ? "quantity" : "quantity bad", `${quantity}`)],
    explain: () => tooltip(game, { templateId, quantity }),
    run() {
      const item = game.mirror.inventory.items.find((item) => item.templateId === templateId);
      if (item) use(game, item);
    },
  };
}

/** @type {(game: Game, controls: Controls, spell: Spell, cooldown: HTMLElement) => Action} */
function spellAction(game, controls, { name, mana, range, cooldownSeconds, harmful }, cooldown) {
  const picture = SPELL_ICONS.find(([pattern]) => pattern.test(name))?.[1] ?? "star";
  return {
    label: `Cast ${titleOf(name)}`,
    face: [icon(picture, `hsl(${hashText(name) * 360} 80% 68%)`), cooldown],
    explain: () => [
      make("h3", "", titleOf(name)),
      make("p", "", `${mana} mana, every ${+cooldownSeconds.toFixed(1)} s`),
      range > 0 && make("p", "dim", `Range ${+range.toFixed(1)}`),
    ],
    async run() {
      const friend = range > 0 && game.target?.kind === "PLAYER" ? game.target : undefined;
      const target = harmful ? controls.enemy() : friend;
      if (harmful && !target) return;
      if (await game.call("C_ActReq", { cast: { spell: name, entityId: target?.entityId } })) {
        cooldown.animate({ height: ["100%", "0%"] }, cooldownSeconds * 1000);
      }
    },
  };
}
