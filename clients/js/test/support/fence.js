// The demo world has no fence of its own.

/** In tiles, in the town. */
export const FENCE = { left: 24, top: 14, width: 0, height: 3 };

const OBJECT = `<object id="99" type="wall" x="384" y="224"><polyline points="0,0 0,48"/></object>`;

/** Edits for `Server.start`. */
export const withFence = {
  "maps/town.tmx": (text) => text.replace("</objectgroup>", `${OBJECT}</objectgroup>`),
};
