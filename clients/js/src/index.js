export { Client } from "./client.js";
export { ZonelineError } from "./errors.js";
export { newRequestId } from "./ids.js";
export * from "./messages.js";

/** @typedef {import("./client.js").Options} Options */
/** @typedef {import("./client.js").Events} Events */
/** @typedef {import("./errors.js").FailureCode} FailureCode */
/** @typedef {import("./mirror.js").Mirror} Mirror */
/** @typedef {import("./mirror.js").SeenEntity} SeenEntity */
/** @typedef {import("./motion.js").Pose} Pose */
/** @typedef {import("./shape.js").Frame} Frame */
