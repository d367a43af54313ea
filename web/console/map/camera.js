// Which part of a zone the map shows.

/** @import { Area } from "../data/types.js" */

const MARGIN_PX = 8;
const MAX_PX_PER_UNIT = 48;

export class Camera {
  /** @type {Area} */
  bounds = { left: 0, top: 0, width: 1, height: 1 };
  /** The size of the picture, in CSS pixels. */
  size = { width: 0, height: 0 };
  /** 1 shows the whole zone. */
  zoom = 1;
  /** From the middle of the zone to the middle of the picture, in the zone's units. */
  #offset = { x: 0, y: 0 };

  /** Pixels for each of the zone's units. */
  get scale() {
    const across = Math.max(1, this.size.width - 2 * MARGIN_PX) / this.bounds.width;
    const down = Math.max(1, this.size.height - 2 * MARGIN_PX) / this.bounds.height;
    return Math.min(across, down) * this.zoom;
  }

  /** @param {{x: number, y: number}} point */
  toScreen({ x, y }) {
    const { bounds, size, scale } = this;
    return {
      x: size.width / 2 + (x - bounds.left - bounds.width / 2 - this.#offset.x) * scale,
      y: size.height / 2 + (y - bounds.top - bounds.height / 2 - this.#offset.y) * scale,
    };
  }

  /** @param {{x: number, y: number}} pixel */
  toZone({ x, y }) {
    const origin = this.toScreen({ x: 0, y: 0 });
    return { x: (x - origin.x) / this.scale, y: (y - origin.y) / this.scale };
  }

  /**
   * Drags the zone by so many pixels, but not out of the picture.
   * @param {number} across
   * @param {number} down
   */
  pan(across, down) {
    const { bounds, size, scale } = this;
    /** @param {number} offset @param {number} extent @param {number} pixels */
    const confine = (offset, extent, pixels) => {
      const slack = Math.max(0, extent - (pixels - 2 * MARGIN_PX) / scale) / 2;
      return Math.max(-slack, Math.min(slack, offset));
    };
    this.#offset = {
      x: confine(this.#offset.x - across / scale, bounds.width, size.width),
      y: confine(this.#offset.y - down / scale, bounds.height, size.height),
    };
  }

  /**
   * @param {number} factor 0 shows the whole zone again.
   * @param {{x: number, y: number}} [pixel] What is here stays here.
   */
  zoomBy(factor, pixel = { x: this.size.width / 2, y: this.size.height / 2 }) {
    const anchor = this.toZone(pixel);
    this.zoom = Math.max(1, this.zoom * Math.min(factor, MAX_PX_PER_UNIT / this.scale));
    const moved = this.toScreen(anchor);
    this.pan(pixel.x - moved.x, pixel.y - moved.y);
  }
}
