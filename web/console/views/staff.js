// Who has a token, and in which role.

import { createToken, revokeToken } from "../commands/staff.js";
import { read } from "../data/api.js";
import { poll } from "../data/poll.js";
import { button, card, el, isolate, problemLine, setText } from "../ui/dom.js";
import { formatTime } from "../ui/format.js";
import { liveList, row, table } from "../ui/list.js";

/** @import { StaffToken } from "../data/types.js" */
/** @import { View, Visit } from "../router.js" */

const INTERVAL_MS = 5000;
const EXPLANATION =
  "A viewer only reads. A moderator also kicks, bans, mutes, teleports, announces and closes " +
  "reports. An admin does everything, as the server's own token does.";

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function staffView({ monitor, signal }) {
  const [body, problem, note] = [el("tbody"), problemLine(), el("p")];
  const list = table(["Name", "Role", "Created", ""], body, "commands");
  list.hidden = true;
  const showTokens = liveList(
    body,
    (/** @type {StaffToken} */ token) => JSON.stringify(token),
    ({ name, role, created_at: time }) => {
      const revoke = () => revokeToken(name, name === monitor.staff.name).then(refresh);
      const cells = [el("b", {}, isolate(name)), role, el("time", {}, formatTime(time))];
      return { element: row(...cells, button("Revoke", revoke, "small danger")) };
    },
  );
  const refresh = poll({
    load: () => read("tokens"),
    show: ({ tokens }) => {
      showTokens(tokens);
      list.hidden = tokens.length === 0;
      setText(note, tokens.length === 0 ? "There are no staff tokens yet." : "");
      setText(problem, "");
    },
    fail: (reason) => setText(problem, reason),
    everyMs: INTERVAL_MS,
    signal,
  });
  const create = button("Create token", () => createToken().then(refresh), "primary");
  const staff = card("Staff", [create], el("p", "dim", EXPLANATION), problem, list, note);
  return { title: "Staff", element: el("div", "page staff", staff) };
}
