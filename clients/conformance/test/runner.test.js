// The suite fails what is wrong, by the command that the author of a new SDK runs.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { REPOSITORY, run } from "../../js/test/support/server.js";

/** Returns the exit code and the report of a run that must fail. */
async function failingRun(...words) {
  // With this variable, Node would report to this test in a binary form.
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
  const command = ["--test-reporter=spec", "clients/conformance/run.js", ...words];
  const passed = () => assert.fail("the run passed");
  const running = run("node", command, { cwd: REPOSITORY, env });
  return running.then(passed, ({ code, stdout, stderr }) => ({ code, report: stdout + stderr }));
}

const only = (...names) => names.flatMap((name) => ["--only", name]);

describe("the conformance suite", { concurrency: true }, () => {
  test("fails an SDK in the scenarios of its faults, and in no other", async () => {
    const faults = ["new-id", "repeats-chat", "doubles-notices"];
    const { code, report } = await failingRun(
      ...only("lost-reply", "interrupted", "fight", "refusal"),
      ...["--transport", "ws", "--", "node", "clients/conformance/test/wrong-driver.js", ...faults],
    );
    assert.equal(code, 1);
    assert.match(report, /lost-reply, at step \d+, {"owns":1001,"quantity":9}: the server has 8/);
    assert.match(report, /interrupted, at step \d+, .*: the answer is {}/);
    assert.match(report, /fight, at step \d+, {"events":"died","count":1}: there were 2/);
    assert.match(report, /✔ refusal/);
  });

  test("fails a driver that does not speak the protocol", async () => {
    const { code, report } = await failingRun(...only("kick"), "--transport", "tcp", "--", "cat");
    assert.equal(code, 1);
    assert.match(report, /kick, at step 1/);
  });

  test("names what it does not know", async () => {
    const { code, report } = await failingRun("cobol");
    assert.equal(code, 2);
    assert.match(report, /cobol is none of .*rust/);
  });
});
