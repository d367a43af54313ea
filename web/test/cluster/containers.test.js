// Real processes, started with the arguments and the environment that the Dockerfile and the
// Compose file give. No container runs: folders become temporary ones, and addresses loopback.
// It needs a binary with the feature `postgres`, and Compose itself to read its file.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { drink, newPlayer, potions } from "../../../clients/js/test/support/players.js";
import { ADMIN_TOKEN, BINARY, REPOSITORY, run } from "../../../clients/js/test/support/server.js";
import { findProgram } from "../programs.js";
import { freePort, startPostgres, startProgram } from "./services.js";

const SETTINGS = {
  ZONELINE_HOST: "localhost",
  ZONELINE_ADMIN_TOKEN: ADMIN_TOKEN,
  POSTGRES_PASSWORD: "0a1b2c3d",
  NATS_TOKEN: "4e5f6a7b",
};
const dockerfile = await readFile(join(REPOSITORY, "Dockerfile"), "utf8");
const variables = [...dockerfile.matchAll(/^ENV (\w+)=(.*)$/gm)];
const listAfter = (start) => JSON.parse(new RegExp(`^${start} (\\[.*)$`, "m").exec(dockerfile)[1]);
const IMAGE = {
  environment: Object.fromEntries(variables.map(([, name, value]) => [name, value])),
  setup: listAfter("RUN"),
  entrypoint: listAfter("ENTRYPOINT"),
  command: listAfter("CMD"),
  healthCheck: listAfter("HEALTHCHECK .* CMD"),
};

async function readComposeFile(settings) {
  const compose = findProgram("COMPOSE_BIN", ["docker-compose"]);
  const words = ["--file", "deploy/compose.yaml", "--env-file", "/dev/null", "config"];
  const options = { cwd: REPOSITORY, env: { PATH: process.env.PATH, ...settings } };
  return JSON.parse((await run(compose, [...words, "--format", "json"], options)).stdout);
}

/** Stands in for a container of the image. `hosts` maps another service's address to its stand-in. */
async function startContainer(t, service = {}, hosts = {}) {
  const root = await mkdtemp(join(tmpdir(), "zoneline-container-"));
  const { command = IMAGE.command, environment, volumes = [] } = service;
  const places = { "/data": root, "/world": join(root, "world"), ...hosts };
  for (const { source, target } of volumes) places[target] = source;
  const ports = {};
  for (const [address, port] of command.join(" ").matchAll(/0\.0\.0\.0:(\d+)/g)) {
    ports[port] = await freePort();
    places[address] = places[`127.0.0.1:${port}`] = `127.0.0.1:${ports[port]}`;
  }
  const anyPlace = new RegExp(Object.keys(places).join("|"), "g");
  const outside = (text) => text.replace(anyPlace, (place) => places[place]);
  const call = ([program, ...words]) => [
    program === "zoneline" ? BINARY : program,
    words.map(outside),
  ];

  if (!existsSync(places["/world"])) await run(...call(IMAGE.setup));
  const entries = Object.entries({ ...IMAGE.environment, ...environment });
  const env = Object.fromEntries(entries.map(([name, value]) => [name, outside(value)]));
  const [program, words] = call([...IMAGE.entrypoint, ...command]);
  const stop = await startProgram(program, words, /the world is running/, { cwd: root, env });
  t.after(() => stop().then(() => rm(root, { recursive: true })));
  await until(() => run(...call(IMAGE.healthCheck)).catch(() => false));
  return { root, ports };
}

async function until(holds) {
  const signal = AbortSignal.timeout(60_000);
  while (!(await holds())) await setTimeout(100, null, { signal });
}

async function startNatsAs(t, { command, configs: [{ target }] }, { content }) {
  const [port, folder] = [await freePort(), await mkdtemp(join(tmpdir(), "zoneline-nats-"))];
  const [file, address] = [join(folder, "nats.conf"), `127.0.0.1:${port}`];
  await writeFile(file, content.replace("0.0.0.0:4222", address).replace("/data", folder));
  const words = command.map((word) => word.replace(target, file));
  const stop = await startProgram("nats-server", words, /Server is ready/);
  t.after(() => stop().then(() => rm(folder, { recursive: true })));
  return address;
}

test("the image's own command serves the demo, with its data in the volume", async (t) => {
  const { root, ports } = await startContainer(t);
  const client = await newPlayer(t, `ws://127.0.0.1:${ports[7778]}/ws`);
  await client.close();
  for (const file of ["zoneline.db", "cache"]) assert.ok(existsSync(join(root, file)), file);
});

test("the Compose file asks for each secret, and for the host's name", async () => {
  for (const name of Object.keys(SETTINGS)) {
    await assert.rejects(readComposeFile({ ...SETTINGS, [name]: "" }), {
      stderr: new RegExp(`required variable ${name}`),
    });
  }
});

test("the Compose file's nodes form a cluster, and send clients to published ports", async (t) => {
  const { services, configs } = await readComposeFile(SETTINGS);
  const { postgres, nats, ...nodes } = services;
  const { POSTGRES_USER, POSTGRES_PASSWORD, POSTGRES_DB } = postgres.environment;
  const database = await startPostgres(POSTGRES_DB);
  t.after(() => database.stop());
  const hosts = {
    "postgres:5432": new URL(database.url).host,
    "nats:4222": await startNatsAs(t, nats, configs.nats),
  };
  const names = Object.keys(nodes);
  const started = await Promise.all(names.map((name) => startContainer(t, nodes[name], hosts)));
  const admin = async (...words) => {
    const flags = ["admin", "--admin", `127.0.0.1:${started[0].ports[7779]}`, ...words];
    return (await run(BINARY, flags, { env: SETTINGS })).stdout;
  };
  const members = async () => JSON.parse(await admin("status", "--json")).nodes;
  await until(async () => (await members()).length === 3);

  for (const { name, endpoints } of await members()) {
    // The stand-in for PostgreSQL asks for no password.
    const { username, password } = new URL(nodes[name].environment.ZONELINE_DATABASE_URL);
    assert.deepEqual([username, password], [POSTGRES_USER, POSTGRES_PASSWORD]);
    const { ports } = started[names.indexOf(name)];
    const open = nodes[name].ports
      .filter(({ host_ip, published, target }) => !host_ip && Number(published) === target)
      .map(({ target, protocol }) => `${protocol} localhost:${ports[target]}`);
    const advertised = endpoints
      .map((url) => new URL(url))
      .map(({ protocol, host }) => `${protocol === "quic:" ? "udp" : "tcp"} ${host}`);
    assert.deepEqual(new Set(advertised), new Set(open));
  }

  await admin("move", "town", "c");
  const client = await newPlayer(t, `ws://127.0.0.1:${started[0].ports[7778]}/ws`);
  await drink(client);
  assert.equal(potions(client), 9);
  // A node tells the others of its load only when it renews its lease.
  await until(async () => (await members()).find(({ name }) => name === "c").players === 1);
  await client.close();
});
