// Builds a glTF level from blocks, ramps and map objects. Coordinates are Zoneline's: z is up.

/** @typedef {[x: number, y: number, z: number]} Vector */
/** @typedef {Record<string, string | number>} Properties */

/** A unit footprint around the origin, with the height of its top at its west and east edges. */
const SHAPES = [
  { name: "block", west: 1, east: 1 },
  { name: "ramp", west: 0, east: 1 },
];
const FLOAT = 5126;

/**
 * The shape's triangles in glTF's axes, wound to face outwards.
 * @param {{ west: number, east: number }} shape
 * @returns {number[][]} their corners
 */
function cornersOf({ west, east }) {
  const foot = [
    [-0.5, 0, -0.5],
    [-0.5, 0, 0.5],
    [0.5, 0, 0.5],
    [0.5, 0, -0.5],
  ];
  const top = foot.map(([x, , z]) => [x, x < 0 ? west : east, z]);
  const sides = foot.map((_, at) => [foot[at], foot[(at + 1) % 4], top[(at + 1) % 4], top[at]]);
  return [top, [...foot].reverse(), ...sides]
    .flatMap(([a, b, c, d]) => [
      [a, b, c],
      [a, c, d],
    ])
    .filter((triangle) => new Set(triangle.map(String)).size === 3)
    .flat();
}

/** @param {Vector} vector */
const yUp = ([x, y, z]) => [x, z, y];

export class Level {
  /** @type {object[]} */
  #nodes = [];

  /**
   * A solid box, or with a class among its properties, a map object of that shape.
   * @param {string} name
   * @param {Vector} base the middle of its underside
   * @param {Vector} size
   * @param {Properties} [extras]
   */
  block(name, base, size, extras) {
    this.#nodes.push({ name, mesh: 0, translation: yUp(base), scale: yUp(size), extras });
  }

  /**
   * A slope that rises to the east.
   * @param {string} name
   * @param {Vector} base
   * @param {Vector} size
   */
  ramp(name, base, size) {
    this.#nodes.push({ name, mesh: 1, translation: yUp(base), scale: yUp(size) });
  }

  /**
   * Level ground around the origin.
   * @param {number} width
   * @param {number} depth
   */
  ground(width, depth) {
    this.block("Ground", [0, 0, -1], [width, depth, 1]);
  }

  /**
   * A map object with no mesh, or without properties, a bare node for a link to end at.
   * @param {string} name
   * @param {Vector} at
   * @param {Properties} [extras]
   */
  object(name, at, extras) {
    this.#nodes.push({ name, translation: yUp(at), extras });
  }

  /** The text of its .gltf file, with a line for each part, so that a change reads well. */
  toString() {
    const meshes = SHAPES.map(cornersOf);
    const data = meshes.map((corners) => Buffer.from(Float32Array.from(corners.flat()).buffer));
    const parts = {
      scenes: [{ nodes: [...this.#nodes.keys()] }],
      nodes: this.#nodes,
      meshes: SHAPES.map(({ name }, POSITION) => ({
        name,
        primitives: [{ attributes: { POSITION } }],
      })),
      accessors: meshes.map(({ length }, bufferView) => ({
        bufferView,
        componentType: FLOAT,
        type: "VEC3",
        count: length,
        min: [-0.5, 0, -0.5],
        max: [0.5, 1, 0.5],
      })),
      bufferViews: data.map(({ byteLength }, buffer) => ({ buffer, byteLength })),
      buffers: data.map((bytes) => ({
        byteLength: bytes.byteLength,
        uri: `data:application/gltf-buffer;base64,${bytes.toString("base64")}`,
      })),
    };
    const lists = Object.entries(parts).map(
      ([key, list]) => `"${key}":[\n${list.map((part) => JSON.stringify(part)).join(",\n")}]`,
    );
    return `{"asset":{"version":"2.0"},"scene":0,\n${lists.join(",\n")}}\n`;
  }
}
