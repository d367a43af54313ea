// Reports a player to the moderators.

import { button, labelled, make, nameInput, phrase } from "./dom.js";
import { describe, toast } from "./toasts.js";

/** @import { Game } from "../game.js" */

const MAX_TEXT = 500;

/**
 * The dialog stays after a refusal, so that what was written is not lost.
 * @param {Game} game
 * @param {string} [accused]
 * @param {string} [complaint]
 */
export function reportPlayer({ client }, accused = "", complaint = "") {
  const name = Object.assign(nameInput("Player to report", "Name"), { value: accused });
  const text = Object.assign(labelled("What happened", make("input", "")), {
    placeholder: "What happened?",
    value: complaint,
    maxLength: MAX_TEXT,
    required: true,
  });
  const [problem, send] = [make("p", "bad"), make("button", "primary", "Send report")];
  problem.role = "alert";
  const cancel = button("Cancel", () => dialog.close());
  const form = make(
    "form",
    "stack",
    make("h2", "", "Report a player"),
    make("p", "dim", "A moderator will read this, with the recent chat."),
    name,
    text,
    problem,
    make("div", "row even", send, cancel),
  );
  const dialog = make("dialog", "card", form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const who = name.value.trim();
    send.disabled = true;
    try {
      await client.call("C_ReportReq", { characterName: who, text: text.value.trim() });
      toast(phrase`You have reported ${who}.`, "good");
      dialog.close();
    } catch (error) {
      if (dialog.open) problem.textContent = describe(error);
      else toast(describe(error), "bad");
      send.disabled = false;
    }
  });
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  (accused ? text : name).focus();
}
