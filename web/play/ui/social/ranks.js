// A guild's ranks and its admission, which its leader can change.

import { button, isolate, make, phrase } from "../dom.js";
import { field, numberIn, numberInput, offer, textInput } from "../forms.js";
import { confirm } from "../popups.js";
import { live } from "../tabs.js";
import { personButton, personRow } from "./people.js";

/** @import { Admission, GuildRank, S_Guild } from "/sdk/index.js" */
/** @import { Game } from "../../game.js" */
/** @import { Panel } from "../panel.js" */
/** @import { Membership } from "./guild.js" */
/** @typedef {Partial<GuildRank>} Rank */

const [MIN_RANKS, MAX_RANKS, MAX_NAME] = [2, 10, 30];
/** @type {[Admission, string][]} */
const ADMISSIONS = [
  ["BY_INVITATION", "By invitation"],
  ["BY_APPLICATION", "By application"],
  ["OPEN", "Open to all"],
];
const RIGHTS = /** @type {const} */ ([
  ["mayInvite", "Invite"],
  ["mayRemove", "Remove"],
  ["mayPromote", "Promote"],
  ["maySetMessage", "Set message"],
  ["mayDeposit", "Deposit"],
  ["mayWithdraw", "Withdraw"],
]);

/** Such as `5 items and 20 coins a day`, or empty. @param {Rank} rank */
export function limitsOf({ dailyUnits, dailyMoney }) {
  const limits = [dailyUnits && `${dailyUnits} items`, dailyMoney && `${dailyMoney} coins`];
  return limits.some(Boolean) ? `${limits.filter(Boolean).join(" and ")} a day` : "";
}

/** @type {(game: Game, panel: Panel, own: Membership) => HTMLElement} */
export function ranksView(game, panel, own) {
  const save = (/** @type {Rank[]} */ ranks) => game.call("C_GuildConfigureReq", { ranks });
  const render = (/** @type {S_Guild} */ { ranks, admission }) => {
    const leads = own.rank === 0;
    const select = offer(make("select", ""), ADMISSIONS, admission);
    select.disabled = !leads;
    select.addEventListener("change", async () => {
      const wish = { admission: /** @type {Admission} */ (select.value) };
      if (!(await game.call("C_GuildConfigureReq", wish))) select.value = admission;
    });
    const edit = async (/** @type {number} */ index) => {
      const rank = await askForRank(ranks[index] ?? { mayDeposit: true }, index === 0);
      if (rank) save([...ranks.slice(0, index), rank, ...ranks.slice(index + 1)]);
    };
    // Members hold their ranks by number, so only the last can go without moving the others.
    const dropLast = async () => {
      const [above, last] = ranks.slice(-2);
      const fate = make("p", "dim", "Its members get the rank ", isolate(above.name), ".");
      if (await confirm(phrase`Remove the rank ${last.name}?`, "Remove", fate)) {
        save(ranks.slice(0, -1));
      }
    };
    const add = button("Add a rank", () => edit(ranks.length));
    const drop = button("Remove the last", dropLast);
    [add.disabled, drop.disabled] = [ranks.length >= MAX_RANKS, ranks.length <= MIN_RANKS];
    return [
      field("Admission", select),
      make("p", "divider", "new members get the last rank"),
      ...ranks.map((rank, index) =>
        personRow(
          rank.name,
          [rightsOf(rank)],
          leads && personButton("Edit", rank.name, () => edit(index)),
        ),
      ),
      leads && make("div", "row even", add, drop),
    ];
  };
  return live(
    panel,
    () => [JSON.stringify([own.guild?.ranks, own.guild?.admission]), own.rank],
    () => (own.guild ? render(own.guild) : []),
    "stack",
  );
}

/** @param {Rank} rank */
function rightsOf(rank) {
  const rights = RIGHTS.filter(([right]) => rank[right]).map(([, words]) => words);
  const limits = rank.mayWithdraw && limitsOf(rank);
  return (rights.join(", ") || "No rights") + (limits ? ` (${limits})` : "");
}

/** @type {(rank: Rank, isLeaders: boolean) => Promise<Rank | undefined>} */
async function askForRank(rank, isLeaders) {
  const name = textInput({ value: rank.name ?? "", maxLength: MAX_NAME, required: true });
  const boxes = RIGHTS.map(([right]) => textInput({ type: "checkbox", checked: rank[right] }));
  const [units, money] = [rank.dailyUnits, rank.dailyMoney].map((limit) =>
    numberInput({ value: String(limit || ""), placeholder: "No limit" }),
  );
  units.max = String(2 ** 32 - 1);
  const terms = [
    make("div", "rights", ...boxes.map((box, at) => make("label", "row", box, RIGHTS[at][1]))),
    make("div", "row even", field("Items a day", units), field("Coins a day", money)),
  ];
  const fields = isLeaders ? [make("p", "dim", "The leader has every right.")] : terms;
  if (!(await confirm("Rank", "Save", field("Name of the rank", name), ...fields)))
    return undefined;
  return {
    name: name.value.trim(),
    ...Object.fromEntries(RIGHTS.map(([right], at) => [right, boxes[at].checked])),
    dailyUnits: numberIn(units),
    dailyMoney: numberIn(money),
  };
}
