// Edits that make the demo world quick to play, and safe for a hero who stands about.

/** For `Server.start`. Each of `additions` is appended to its file. @param {Record<string, string>} [additions] */
export function quickWorld(additions = {}) {
  const edits = {
    "world.toml": (text) =>
      text.replace("[characters]\n", "[characters]\nspeed = 15\nmax_health = 5000\n"),
    "combat.toml": (text) =>
      text.replace("mana = 30\n", "mana = 5000\n").replace("critical = 10\n", "critical = 0\n"),
    "quests/tutorial.xmq": (text) => text.replace("then show reel 1\n", ""),
  };
  for (const [file, addition] of Object.entries(additions)) {
    const edit = edits[file] ?? String;
    edits[file] = (text) => `${edit(text)}\n${addition}`;
  }
  return edits;
}

/** The keep's monsters would come running, and take the clicks that are meant for the floor. */
export const tameKeep = {
  "maps/keep.gltf": (text) => text.replaceAll('"class":"npc"', '"class":"place"'),
};
