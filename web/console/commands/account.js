// What an operator can do to an account.

import { command, commandForFile } from "../data/api.js";
import { el, phrase } from "../ui/dom.js";
import { accountName } from "../ui/links.js";
import { ask, inputField, reveal } from "./dialog.js";

/** @import { Account } from "../data/types.js" */

/** The browser reads the file some time after the click. */
const DOWNLOAD_MS = 60_000;

/** @param {Account} account */
export const resetPassword = ({ login }) =>
  ask({
    title: phrase`Reset the password of ${login}`,
    explanation: "The old password stops working. The server makes up a new one.",
    verb: "Reset password",
    isHarmful: true,
    send: async () => {
      const { password = "" } = await command("reset-password", { character: accountName(login) });
      reveal(phrase`New password of ${login}`, "Password", password);
      return { message: "The password is reset" };
    },
  });

/** @param {Account} account */
export const exportData = ({ id, login }) =>
  ask({
    title: phrase`Export ${login}`,
    explanation: "Downloads all that is stored about the account, for its owner's eyes only.",
    verb: "Export",
    send: async () => {
      const href = URL.createObjectURL(
        await commandForFile("export", { character: accountName(login) }),
      );
      const download = `account-${id}.json`;
      el("a", { href, download }).click();
      setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
      return { message: `Exported as ${download}` };
    },
  });

/** @param {Account} account */
export const erase = ({ login }) =>
  ask({
    title: phrase`Erase ${login}`,
    explanation:
      "The account goes, with its characters, all that they hold, and every trace of their " +
      "names. This cannot be undone.",
    verb: "Erase",
    isHarmful: true,
    fields: [inputField("The account's name, to confirm", { name: "typed", required: true })],
    send: async ({ typed }) => {
      if (typed.normalize() !== login.trim().normalize()) {
        throw new Error("That is not this account's name. Nothing was erased.");
      }
      return command("erase", { character: accountName(login) });
    },
  });
