// The JavaScript driver, over an SDK with the fault that the argument names.

import { Client } from "../../js/src/index.js";
import { MESSAGES } from "../../js/src/schema.js";

const { operate, on } = Client.prototype;

const FAULTS = {
  /** Tries an operation again after a resume, as a new one. */
  "new-id"() {
    Client.prototype.operate = async function (...request) {
      let hasResumed = false;
      this.on("resumed", () => (hasResumed = true));
      const result = await operate.apply(this, request);
      return hasResumed ? operate.apply(this, request) : result;
    };
  },
  "repeats-chat": () => (MESSAGES.C_ChatReq.repeatable = true),
  "doubles-notices"() {
    Client.prototype.on = function (name, listener) {
      if (name === "S_Notice") on.call(this, name, (notice) => listener(notice));
      return on.call(this, name, listener);
    };
  },
};

for (const fault of process.argv.slice(2)) FAULTS[fault]();
await import("../drivers/js.js");
