// What the quests point at: the goals of those in progress, and the givers of those on offer.

/** @import { EntityKind, Lead, LeadKind, Point, QuestOffer, S_Quest, SeenEntity } from "/sdk/index.js" */
/** @import { Game } from "./game.js" */
/** @typedef {"goal" | "offer" | "repeat"} Mark */

/** @type {Partial<Record<LeadKind, EntityKind>>} */
const ENTITY_KINDS = { TALK: "NPC", KILL: "NPC", GATHER: "NODE", BUY: "VENDOR", CHEST: "CHEST" };
/** The day may turn a little later by the server's clock. */
const NEW_DAY_MARGIN_SECONDS = 2;

/** Whether a lead is about this entity. @type {(lead: Lead, entity: SeenEntity) => boolean} */
export function isAbout(lead, { kind, name }) {
  return ENTITY_KINDS[lead.kind] === kind && lead.name === name;
}

/** The server's lead, or else the zone and the place that the step names. @type {(quest: S_Quest) => Lead | undefined} */
export function leadOf({ lead, zone, place }) {
  if (lead || !zone) return lead;
  return { kind: "PLACE", name: "", zone, place, via: "", templateId: 0, quantity: 0 };
}

export class Leads {
  /** The quests that the player could take now. @type {QuestOffer[]} */
  offers = [];
  /** Goals first. It is replaced when it changes. @type {{lead: Lead, mark: Mark}[]} */
  all = [];
  #game;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #newDay;

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    const { client, mirror } = game;
    // A quest may begin and end between two frames.
    let endings = 0;
    client.on("S_Quest", ({ state }) => state !== "ACTIVE" && endings++);
    game.watch(
      () => [mirror.zone, game.catalog, mirror.sheet.level, mirror.quests.size, endings],
      () => this.#askForOffers(),
    );
    game.watch(
      () => [mirror.quests, this.offers],
      () => {
        /** @type {(lead: Lead | undefined, mark: Mark) => Leads["all"]} */
        const marked = (lead, mark) => (lead ? [{ lead, mark }] : []);
        this.all = [
          ...[...mirror.quests.values()].flatMap((quest) => marked(leadOf(quest), "goal")),
          ...this.offers
            .toSorted((one, other) => +one.repeatable - +other.repeatable)
            .flatMap(({ giver, repeatable }) => marked(giver, repeatable ? "repeat" : "offer")),
        ];
      },
    );
  }

  /** @param {SeenEntity} entity */
  markOf(entity) {
    const { zone } = this.#game.mirror.zone;
    return this.all.find(({ lead }) => lead.zone === zone && isAbout(lead, entity))?.mark;
  }

  /** Whether the way to a goal is through the portal to this zone. @param {string} zone */
  passesThrough(zone) {
    const here = this.#game.mirror.zone.zone;
    return this.all.some(
      ({ lead, mark }) => mark === "goal" && lead.zone !== here && (lead.via || lead.zone) === zone,
    );
  }

  /** The places in this zone to mark, for leads whose entities are out of view. @returns {{at: Point, mark: Mark}[]} */
  places() {
    const { zone, entities } = this.#game.mirror;
    const inView = [...entities.values()];
    const places = this.all.flatMap(({ lead, mark }) => {
      const isShown = lead.zone === zone.zone && !inView.some((entity) => isAbout(lead, entity));
      return isShown && lead.place ? [{ at: lead.place, mark }] : [];
    });
    for (const { area, zone: beyond, bottom } of zone.portals) {
      if (!area || !this.passesThrough(beyond)) continue;
      places.push({
        at: { x: area.left + area.width / 2, y: area.top + area.height / 2, z: bottom },
        mark: "goal",
      });
    }
    return places;
  }

  async #askForOffers() {
    const reply = await this.#game.client.call("C_QuestOffersReq").catch(() => undefined);
    if (!reply) return;
    this.offers = reply.offers;
    clearTimeout(this.#newDay);
    const seconds = reply.secondsToNewDay + NEW_DAY_MARGIN_SECONDS;
    this.#newDay = setTimeout(() => this.#askForOffers(), seconds * 1000);
  }
}
