// The title screen: a quick start, or an account and its characters.

import { Client, ZonelineError } from "/sdk/index.js";
import {
  guests,
  keepSessionOverReloads,
  newGuest,
  rememberGuest,
  takeSavedSession,
  WORLD_URL,
} from "../session.js";
import { button, byId, fill, isolate, make, phrase, titleOf } from "./dom.js";
import { describe } from "./toasts.js";

/** @import { Character, Options, S_LoginQueue } from "/sdk/index.js" */

/** A name that is taken is tried again with more digits. */
const GUEST_NAME_DIGITS = [0, 3, 6];

/**
 * Resolves once a character is in the game.
 * @param {Options} options
 * @returns {Promise<Client>}
 */
export async function runTitle(options) {
  const client = await new Promise((entered) => new Title(options, entered));
  byId("title").remove();
  return client;
}

class Title {
  #options;
  #entered;
  #card = /** @type {HTMLFieldSetElement} */ (byId("title-card"));
  /** @type {Client | undefined} */
  #client;
  #stopWatching = () => {};

  /**
   * @param {Options} options
   * @param {(client: Client) => void} entered
   */
  constructor(options, entered) {
    this.#options = options;
    this.#entered = entered;
    byId("quick-start").addEventListener("click", () => this.#run(() => this.#quickStart()));
    this.#onSubmit("login", (fields, verb) => this.#logIn(fields, verb));
    this.#onSubmit("create", ({ character }) => this.#enter(character.trim(), true));
    byId("queue-leave").addEventListener("click", () => this.#client?.close());

    const heroes = guests().map((guest, index) =>
      button(
        phrase`Continue as ${guest.hero ?? guest.name}`,
        () => this.#run(() => this.#playAs(guest)),
        index === 0 ? "primary large" : "",
      ),
    );
    if (heroes.length > 0) {
      byId("quick-start").before(...heroes);
      byId("quick-start").className = "";
      byId("quick-start").textContent = "Quick start with a new hero";
    }
    this.#restore();
  }

  #restore() {
    let saved = takeSavedSession();
    // A reload may come while the last one is still being resumed from.
    keepSessionOverReloads(() => (this.#client ? this.#client.save() : saved));
    this.#run(async () => {
      if (!saved) return;
      try {
        this.#entered((this.#client = await Client.restore(saved, this.#options)));
      } finally {
        saved = undefined;
      }
    });
  }

  /** @type {(id: string, submit: (fields: Record<string, string>, verb: string) => Promise<void>) => void} */
  #onSubmit(id, submit) {
    const form = /** @type {HTMLFormElement} */ (byId(id));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const fields = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
      this.#run(() => submit(fields, event.submitter?.getAttribute("value") ?? ""));
    });
  }

  /** @param {() => Promise<void>} step */
  async #run(step) {
    const problem = byId("title-problem");
    this.#card.disabled = true;
    problem.textContent = "";
    await step().catch((error) => (problem.textContent = explain(error)));
    this.#card.disabled = false;
  }

  async #connect() {
    this.#stopWatching();
    this.#client?.close();
    const client = (this.#client = await Client.connect(WORLD_URL, this.#options));
    this.#stopWatching = client.on("closed", (reason) => {
      if (byId("title-characters").hidden) return;
      byId("title-problem").textContent = explain(reason);
      this.#showCharacters(undefined);
    });
    return client;
  }

  async #quickStart() {
    for (const digits of GUEST_NAME_DIGITS) {
      try {
        return await this.#playAs(newGuest(digits));
      } catch (error) {
        const code = error instanceof ZonelineError && error.code;
        const isTaken = code === "BAD_CREDENTIALS" || code === "NAME_TAKEN";
        if (!isTaken || digits === GUEST_NAME_DIGITS.at(-1)) throw error;
      }
    }
  }

  /** @param {import("../session.js").Guest} guest */
  async #playAs(guest) {
    const client = await this.#connect();
    await client.register(guest.name, guest.password);
    // Staff may have renamed the hero.
    const { characters } = await client.call("C_CharacterListReq");
    const hero = characters.at(0)?.name ?? guest.name;
    await this.#enter(hero, true);
    rememberGuest({ ...guest, hero });
  }

  /** @type {(fields: Record<string, string>, verb: string) => Promise<void>} */
  async #logIn({ account: typed, password }, verb) {
    const account = typed.trim();
    const client = await this.#connect();
    await (verb === "register"
      ? client.register(account, password).catch(blameTheName)
      : client.login(account, password));
    const { characters } = await client.call("C_CharacterListReq");
    const name = /** @type {HTMLInputElement} */ (byId("create").firstElementChild);
    name.value = characters.length === 0 ? account : "";
    this.#showCharacters(characters);
  }

  /** @param {Character[] | undefined} characters Without them, the first page shows. */
  #showCharacters(characters) {
    byId("title-start").hidden = characters !== undefined;
    byId("title-characters").hidden = characters === undefined;
    const entries = (characters ?? []).map(({ name, zone }) =>
      button(
        [isolate(name), make("span", "dim", ` · ${titleOf(zone)}`)],
        () => this.#run(() => this.#enter(name, false)),
        "large",
      ),
    );
    fill(byId("characters"), ...entries);
  }

  /** @type {(name: string, create: boolean) => Promise<void>} */
  async #enter(name, create) {
    const client = /** @type {Client} */ (this.#client);
    try {
      await client.enter(name, { create, onQueue: (queue) => this.#showQueue(queue) });
    } finally {
      this.#showQueue(undefined);
    }
    this.#stopWatching();
    this.#entered(client);
  }

  /** @param {S_LoginQueue | undefined} queue */
  #showQueue(queue) {
    this.#card.hidden = queue !== undefined;
    byId("queue").hidden = queue === undefined;
    if (!queue) return;
    const [place, length] = [queue.place, queue.length].map((count) => count.toLocaleString("en"));
    byId("queue-place").textContent =
      queue.place === 0 ? "It is your turn." : `You are number ${place} of ${length} in line.`;
  }
}

/** The server takes registering a known name for a login. @param {ZonelineError} error */
function blameTheName(error) {
  if (error.code !== "BAD_CREDENTIALS") throw error;
  throw new ZonelineError("NAME_TAKEN", "That account name is taken. Choose another, or log in.");
}

/** Leaving the queue is the player's own doing. @param {unknown} problem */
function explain(problem) {
  return problem instanceof ZonelineError && problem.code === "CLOSED" ? "" : describe(problem);
}
