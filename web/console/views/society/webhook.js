// The events that the studio's backend has not taken yet.

import { read } from "../../data/api.js";
import { badge, card, el, isolate } from "../../ui/dom.js";
import { formatCount, formatTime } from "../../ui/format.js";
import { tableOf } from "../../ui/list.js";
import { societyPage } from "./frame.js";
import { liveReading } from "./reading.js";

/** @import { Society } from "../../data/society-types.js" */
/** @import { View, Visit } from "../../router.js" */

const HEADINGS = ["Made", "Type", "Character id", "Data", "Attempts", "Next attempt", "Id"];

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function webhookView({ signal }) {
  const load = async () => (await read("society")).webhook;
  const content = liveReading(load, (webhook) => [backlogCard(webhook)], signal);
  return societyPage("Webhook", content);
}

/** @param {Society["webhook"]} webhook */
function backlogCard({ is_set: isSet, waiting, events }) {
  const rows = events.map((event) => [
    el("time", {}, formatTime(event.created_at)),
    el("b", {}, isolate(event.kind)),
    `${event.character_id}`,
    el("div", "words", el("code", {}, isolate(event.data))),
    formatCount(event.attempts),
    isSet && el("time", {}, formatTime(Math.max(event.due_at, event.created_at))),
    `${event.id}`,
  ]);
  const shown = waiting > events.length ? `, the ${events.length} due first shown` : "";
  return card(
    "Backlog",
    [
      waiting > 0 && el("p", "dim", `${formatCount(waiting)} waiting${shown}`),
      badge(isSet ? ["Webhook set", "good"] : ["No webhook set", waiting > 0 ? "warn" : "idle"]),
    ],
    rows.length > 0 ? tableOf(HEADINGS, rows, "holders") : el("p", "dim", "No event waits."),
  );
}
