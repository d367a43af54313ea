// Friends, with their presence, and blocks.

import { make, phrase } from "../dom.js";
import { Inquiry, note, section } from "../inquiry.js";
import { addLine, tell } from "../log.js";
import { live } from "../tabs.js";
import { toast } from "../toasts.js";
import { approaches, moreButton, nameForm, personButton, personRow, presence } from "./people.js";

/** @import { Friend, Standing } from "/sdk/index.js" */
/** @import { Game } from "../../game.js" */
/** @import { Chat } from "../chat.js" */
/** @import { Panel } from "../panel.js" */

/** @type {(game: Game, characterName: string, standing: Standing) => Promise<unknown>} */
export async function setStanding(game, characterName, standing) {
  const isDone = await game.call("C_ContactReq", { characterName, standing });
  if (isDone && standing === "BLOCKED") toast(phrase`You have blocked ${characterName}.`);
  if (isDone && standing === "FRIEND") toast(phrase`${characterName} is on your list of friends.`);
  return isDone;
}

/** @type {(game: Game, panel: Panel, chat: Chat) => HTMLElement} */
export function friendsView(game, panel, chat) {
  const contacts = followContacts(game);
  /** @type {(verb: string, name: string, standing: Standing) => HTMLElement} */
  const action = (verb, name, standing) =>
    personButton(verb, name, () => setStanding(game, name, standing));
  const friendRow = (/** @type {Friend} */ { name, mutual, online }) =>
    personRow(
      name,
      [mutual ? presence(online) : "Has not added you yet"],
      moreButton(name, [
        ...(online ? approaches(game, chat, name) : []),
        ["Remove", () => setStanding(game, name, "UNSPECIFIED")],
        ["Block", () => setStanding(game, name, "BLOCKED")],
      ]),
    );
  const requestRow = (/** @type {string} */ name) =>
    personRow(name, [], action("Accept", name, "FRIEND"), action("Block", name, "BLOCKED"));
  const list = live(
    panel,
    () => [contacts.state],
    () =>
      contacts.show(({ friends, blocked, requests }) => [
        ...[...friends].sort((one, other) => +other.online - +one.online).map(friendRow),
        friends.length === 0 && note("Friends who add each other see who is online."),
        ...section("want to be friends", requests.map(requestRow)),
        ...section(
          "blocked",
          blocked.map((name) => personRow(name, [], action("Unblock", name, "UNSPECIFIED"))),
        ),
      ]),
  );
  const adding = nameForm(
    "Character",
    ["Add friend", (name) => setStanding(game, name, "FRIEND")],
    ["Block", (name) => setStanding(game, name, "BLOCKED")],
  );
  return make("div", "stack", adding, list);
}

/** Also tells of changes while the window is closed. @param {Game} game */
function followContacts(game) {
  const { client } = game;
  const contacts = new Inquiry(
    game,
    () => [],
    () => client.call("C_ContactListReq"),
  );
  client.on("S_ContactsChanged", () => contacts.refresh());
  client.on("S_Presence", ({ name, online }) => {
    addLine("news", [], online ? phrase`${name} is online.` : phrase`${name} has gone offline.`);
    contacts.refresh();
  });
  /** @type {string[] | undefined} */
  let known;
  game.watch(
    () => [contacts.reply],
    () => {
      if (!contacts.reply) return;
      const { requests, friends, blocked } = contacts.reply;
      const fresh = requests.filter((name) => known && !known.includes(name));
      for (const name of fresh) tell(phrase`${name} wants to be friends. See Social.`);
      known = [...requests, ...blocked, ...friends.map(({ name }) => name)];
    },
  );
  return contacts;
}
