// @ts-check
// Lets the suite steer the JavaScript SDK. With the argument `binary`, it uses that codec.

import { createInterface } from "node:readline";
import { binaryCodec } from "../../js/src/binary.js";
import { Client, ZonelineError } from "../../js/src/index.js";
import { ENUMS } from "../../js/src/schema.js";

/** @type {Record<string, string>} */
const FAILURES = {
  TIMEOUT: "timeout",
  INTERRUPTED: "interrupted",
  DISCONNECTED: "closed",
  CLOSED: "closed",
};

/** @type {Client} */
let client;
/** @type {{timeoutMs?: number}} */
const limits = {};

const say = (/** @type {object} */ line) => console.log(JSON.stringify(line));
const codeOf = (/** @type {ZonelineError} */ error) => ENUMS.ErrorCode.values[error.code] ?? 0;

/** @param {string} template */
const stacksOf = (template) =>
  client.mirror.inventory.items.filter(({ templateId }) => templateId === Number(template));

/** @param {string} url */
async function connect(url) {
  const codec = process.argv.includes("binary") ? binaryCodec : undefined;
  // Logging in and entering take no timeout of their own.
  client = await Client.connect(url, { codec, timeoutMs: 30_000 });
  client.on("reconnecting", () => say({ event: "disconnected" }));
  client.on("resumed", () => say({ event: "resumed" }));
  client.on("closed", (reason) => say({ event: "closed", code: codeOf(reason) }));
  client.on("S_ZoneEntered", ({ zone }) => say({ event: "zone", zone }));
  client.on("S_Chat", ({ from, text }) => say({ event: "chat", from, text }));
  client.on("S_Notice", ({ kind, source, target, amount }) => {
    if (kind === "HIT") say({ event: "hit", source, target, amount });
    if (kind === "DIED") say({ event: "died", source, target });
  });
}

/** @type {Record<string, (command: Record<string, string>) => unknown>} */
const ACTIONS = {
  connect: ({ url }) => connect(url),
  timeout: ({ ms }) => (limits.timeoutMs = Number(ms)),
  login: ({ account, password }) => client.register(account, password),
  enter: ({ character }) => client.enter(character, { create: true }),
  move: ({ x, y }) => client.moveTo(Number(x), Number(y)),
  use({ template }) {
    const [{ itemInstanceId, slotIndex }] = stacksOf(template);
    return client.operate("C_InventoryUseReq", { itemInstanceId, slotIndex }, limits);
  },
  portal: ({ zone }) => client.call("C_ActReq", { usePortal: zone }, limits),
  attack: ({ entity }) => client.call("C_ActReq", { attack: Number(entity) }, limits),
  chat: ({ text }) => client.call("C_ChatReq", { text }, limits),
};

/** @type {Record<string, (command: Record<string, string>) => object>} */
const QUESTIONS = {
  player() {
    const { zone, me, inventory } = client.mirror;
    return { zone: zone.zone, entity: me?.entityId ?? 0, revision: inventory.revision };
  },
  count: ({ template }) => ({
    quantity: stacksOf(template).reduce((sum, { quantity }) => sum + quantity, 0),
  }),
  find({ name }) {
    const found = [...client.mirror.entities.values()].find((entity) => entity.name === name);
    if (!found) return { entity: 0 };
    const { x, y } = client.poseOf(found);
    return { entity: found.entityId, x, y, health: found.health, max_health: found.maxHealth };
  },
};

/** @param {Record<string, string>} command */
async function obey(command) {
  try {
    if (command.do in QUESTIONS) return QUESTIONS[command.do](command);
    await ACTIONS[command.do](command);
    return {};
  } catch (error) {
    console.error(String(error));
    if (!(error instanceof ZonelineError)) return { error: "other" };
    return { error: FAILURES[error.code] ?? "refused", code: codeOf(error) };
  }
}

const logOut = () => client?.close();
for await (const line of createInterface(process.stdin)) say(await obey(JSON.parse(line)));
await logOut();
