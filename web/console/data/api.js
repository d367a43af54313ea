// Calls to the admin API, with the operator's token.

/** @import { Outcome, Readings } from "./types.js" */

const TOKEN_KEY = "zoneline-admin-token";
const READ_TIMEOUT_MS = 8000;
/** A drain answers once its players have moved. */
const COMMAND_TIMEOUT_MS = 120_000;
const UNREACHABLE = "The server is unreachable.";
const OUTCOME_UNKNOWN =
  "The server did not answer, so this may or may not have been done. The record will tell.";

let token = sessionStorage.getItem(TOKEN_KEY) ?? "";
let refused = () => {};

export const hasToken = () => token !== "";

/** @param {string} value Empty to forget it. */
export function setToken(value) {
  token = value;
  if (value) sessionStorage.setItem(TOKEN_KEY, value);
  else sessionStorage.removeItem(TOKEN_KEY);
}

/** @param {() => void} listener */
export function onTokenRefused(listener) {
  refused = listener;
}

/**
 * @template {keyof Readings} Name
 * @param {Name} name
 * @param {Record<string, string>} [query]
 * @param {number} [timeoutMs]
 * @returns {Promise<Readings[Name]>}
 */
export async function read(name, query, timeoutMs = READ_TIMEOUT_MS) {
  const path = query ? `${name}?${new URLSearchParams(query)}` : name;
  return (await call(path, { signal: AbortSignal.timeout(timeoutMs) }, UNREACHABLE)).body;
}

/**
 * @param {string} name
 * @param {object} body
 * @returns {Promise<Outcome>}
 */
export const command = async (name, body) => (await post(name, body)).body;

/**
 * The answer as the server wrote it, since parsing would round large numbers.
 * @param {string} name
 * @param {object} body
 */
export const commandForFile = async (name, body) =>
  new Blob([(await post(name, body)).text], { type: "application/json" });

/**
 * @param {string} name
 * @param {object} body
 */
function post(name, body) {
  const signal = AbortSignal.timeout(COMMAND_TIMEOUT_MS);
  return call(name, { method: "POST", body: JSON.stringify(body), signal }, OUTCOME_UNKNOWN);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {string} path
 * @param {RequestInit} request
 * @param {string} silence What to say when no answer comes.
 */
async function call(path, request, silence) {
  const sentToken = token;
  // A header cannot carry other characters, and fetch would fail as if the server were down.
  if (!/^[ -~]+$/.test(sentToken)) throw refusal(sentToken);
  const headers = { Authorization: `Bearer ${sentToken}`, "Content-Type": "application/json" };
  const response = await fetch(`/api/${path}`, { ...request, headers, cache: "no-store" }).catch(
    () => Promise.reject(new Error(silence)),
  );
  if (response.status === 401) throw refusal(sentToken);
  const text = await response.text().catch(() => "");
  const body = parse(text);
  if (response.ok && body) return { text, body };
  throw new Error(body?.error ?? `${silence} (HTTP ${response.status})`);
}

/** A proxy in front may answer with a page of its own. @param {string} text */
function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** @param {string} sentToken */
function refusal(sentToken) {
  if (sentToken && sentToken === token) refused();
  return new Error("The server refused this token.");
}
