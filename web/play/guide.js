// Follows a quest's step: through portals, to the place, and up to whoever is there.

import { isAbout, leadOf } from "./leads.js";
import { toast } from "./ui/toasts.js";

/** @import { Lead, S_Quest, SeenEntity } from "/sdk/index.js" */
/** @import { Abilities } from "./abilities.js" */
/** @import { Controls } from "./controls.js" */
/** @import { Game } from "./game.js" */
/** @import { Leads } from "./leads.js" */
/** @import { Panel } from "./ui/panel.js" */

/**
 * @typedef {object} Journey
 * @property {() => Lead | undefined} latest Nothing, once the step is over.
 * @property {string} spell To cast at whoever is there, in place of an attack.
 * @property {string} zone Where the present leg began.
 * @property {number} task The game's, which is another once the player takes over.
 */

/** Loot farther away than this is not of the player's last fight. */
const LOOT_TILES = 10;

export class Guide {
  #game;
  #helpers;
  /** @type {Journey | undefined} */
  #journey;
  /** @type {WeakSet<SeenEntity>} */
  #searched = new WeakSet();

  /**
   * @param {Game} game
   * @param {{controls: Controls, abilities: Abilities, leads: Leads, bag: Panel, craft: Panel}} helpers
   */
  constructor(game, helpers) {
    this.#game = game;
    this.#helpers = helpers;
    game.everyFrame(() => this.#goOn());
  }

  /** @param {S_Quest} quest */
  follow(quest) {
    const latest = () => {
      const now = this.#game.mirror.quests.get(quest.quest);
      return now?.step === quest.step ? leadOf(now) : undefined;
    };
    if (quest.blocked === "NO_ROOM") this.#helpers.bag.open();
    else if (latest()) this.#pursue(latest, quest.command === "cast" ? quest.subject : "");
    else this.#doOnTheSpot(quest);
  }

  /** @param {string} quest One that is on offer. */
  findGiver(quest) {
    this.#pursue(() => this.#helpers.leads.offers.find((offer) => offer.quest === quest)?.giver);
  }

  /** @param {S_Quest} quest */
  #doOnTheSpot({ command, subject, templateId, needed }) {
    const [game, { controls, abilities, bag, craft }] = [this.#game, this.#helpers];
    if (command === "craft") return craft.open();
    if (command === "equip") return bag.open();
    if (command === "use") return abilities.use(templateId);
    if (command === "cast") return abilities.cast(subject);
    if (command === "wait" || command === "show reel")
      return toast("This only takes a little time.");
    if (command === "reach_level")
      return toast(`Fight, or finish other quests, to reach level ${needed}.`);
    const [entity] = game.nearest(({ kind, name }) => kind === "NPC" && name === subject);
    return entity ? controls.engage(entity) : toast("Nobody knows the way to that. Look around.");
  }

  /** @param {Journey["latest"]} latest */
  #pursue(latest, spell = "") {
    const [game, { controls, craft }, lead] = [this.#game, this.#helpers, latest()];
    const { zone } = game.mirror.zone;
    this.#journey = undefined;
    if (!lead) return;
    if (lead.kind === "CRAFT") return craft.open();
    if (lead.zone && lead.zone !== zone) {
      game.act({ usePortal: lead.via || lead.zone });
    } else if (this.#engage(lead, spell)) {
      return;
    } else if (lead.place) {
      controls.walkTo(lead.place);
    } else {
      toast("This is the place. Look around.");
    }
    this.#journey = { latest, spell, zone, task: game.task };
  }

  /** Returns whether what the lead is about is in view. @type {(lead: Lead, spell: string) => boolean} */
  #engage(lead, spell) {
    const game = this.#game;
    const mayHoldIt = (/** @type {SeenEntity} */ entity) =>
      entity.kind === "LOOT" && !this.#searched.has(entity) && game.distanceTo(entity) < LOOT_TILES;
    const [loot] = lead.kind === "KILL" && lead.templateId > 0 ? game.nearest(mayHoldIt) : [];
    if (loot) this.#searched.add(loot);
    const entity = loot ?? game.nearest((other) => isAbout(lead, other))[0];
    if (entity && spell) this.#castAt(entity, spell);
    else if (entity) this.#helpers.controls.engage(entity);
    return entity !== undefined;
  }

  /** @type {(entity: SeenEntity, spell: string) => Promise<void>} */
  async #castAt(entity, spell) {
    const game = this.#game;
    const { range = 0 } = game.mirror.sheet.spells.find(({ name }) => name === spell) ?? {};
    if (game.distanceTo(entity) >= range && !(await game.approach(entity))) return;
    game.target = entity;
    this.#helpers.abilities.cast(spell);
  }

  #goOn() {
    const [journey, { task, mirror }] = [this.#journey, this.#game];
    if (!journey) return;
    const lead = journey.latest();
    if (!lead || task !== journey.task) {
      this.#journey = undefined;
    } else if (mirror.zone.zone !== journey.zone) {
      // The way on from the new zone comes with the next lead.
      if (lead.zone === mirror.zone.zone || lead.via !== mirror.zone.zone)
        this.#pursue(journey.latest, journey.spell);
    } else if (lead.zone === journey.zone && this.#engage(lead, journey.spell)) {
      this.#journey = undefined;
    }
  }
}
