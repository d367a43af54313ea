// Giving staff their tokens, and taking them back.

import { command } from "../data/api.js";
import { phrase } from "../ui/dom.js";
import { ask, choiceField, inputField, reveal } from "./dialog.js";

const ROLES = [
  ["viewer", "Viewer: only reads"],
  ["moderator", "Moderator: also deals with players and reports"],
  ["admin", "Admin: does everything"],
];

export const createToken = () =>
  ask({
    title: "Create a token",
    explanation: "Give each person their own. The record shows its name beside what they do.",
    verb: "Create token",
    fields: [
      inputField("Name", { name: "name", required: true }),
      choiceField("Role", "role", ROLES),
    ],
    send: async ({ name, role }) => {
      const { token = "" } = await command("token-create", { name, role });
      reveal(phrase`Token of ${name}`, "Token", token);
      return { message: "The token is created" };
    },
  });

/**
 * @param {string} name
 * @param {boolean} isOwn
 */
export const revokeToken = (name, isOwn) =>
  ask({
    title: phrase`Revoke the token of ${name}`,
    explanation: isOwn ? "This is your own token: you will be signed out." : "It stops working.",
    verb: "Revoke",
    isHarmful: true,
    send: () => command("token-revoke", { name }),
  });
