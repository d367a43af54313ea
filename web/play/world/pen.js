// Filled shapes with an optional outline, which is all that the art is made of.

export const TAU = Math.PI * 2;
/** Art is drawn in units of which a tile has this many. */
export const UNITS = 32;
export const INK = "#2a2030";

export class Pen {
  /** The outline of the shapes that follow, if any. */
  outline = "";

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas, isOpaque = false) {
    this.canvas = canvas;
    this.context = /** @type {CanvasRenderingContext2D} */ (
      canvas.getContext("2d", { alpha: !isOpaque })
    );
  }

  /** @type {(width: number, height: number) => Pen} */
  static offscreen(width, height) {
    const canvas = document.createElement("canvas");
    [canvas.width, canvas.height] = [Math.ceil(width), Math.ceil(height)];
    return new Pen(canvas);
  }

  /**
   * Puts the origin at a pixel, with `scale` pixels to a unit.
   * @type {(x: number, y: number, scale: number) => void}
   */
  place(x, y, scale) {
    this.context.setTransform(scale, 0, 0, scale, x, y);
    this.context.lineJoin = this.context.lineCap = "round";
  }

  /** @type {(fill: string | CanvasGradient, x: number, y: number, rx: number, ry?: number, turn?: number) => void} */
  oval(fill, x, y, rx, ry = rx, turn = 0) {
    this.context.beginPath();
    this.context.ellipse(x, y, rx, ry, turn, 0, TAU);
    this.#paint(fill);
  }

  /** @type {(fill: string | CanvasGradient, x: number, y: number, width: number, height: number, radius?: number | number[]) => void} */
  box(fill, x, y, width, height, radius = 0) {
    this.context.beginPath();
    this.context.roundRect(x, y, width, height, radius);
    this.#paint(fill);
  }

  /** @type {(fill: string, ...points: number[]) => void} */
  polygon(fill, ...points) {
    this.#trace(points);
    this.context.closePath();
    this.#paint(fill);
  }

  /** @type {(colour: string, width: number, ...points: number[]) => void} */
  line(colour, width, ...points) {
    this.#trace(points);
    if (this.outline) this.#stroke(this.outline, width + 2);
    this.#stroke(colour, width);
  }

  /** @type {(colour: string, width: number, x: number, y: number, rx: number, ry: number, from?: number, to?: number) => void} */
  ring(colour, width, x, y, rx, ry, from = 0, to = TAU) {
    this.context.beginPath();
    this.context.ellipse(x, y, rx, ry, 0, from, to);
    this.#stroke(colour, width);
  }

  /** Light that fades outwards. @type {(rgb: string, alpha: number, x: number, y: number, radius: number) => void} */
  glow(rgb, alpha, x, y, radius) {
    const light = this.context.createRadialGradient(x, y, 0, x, y, radius);
    light.addColorStop(0, `rgb(${rgb} / ${alpha})`);
    light.addColorStop(1, `rgb(${rgb} / 0)`);
    this.context.fillStyle = light;
    this.context.fillRect(x - radius, y - radius, radius * 2, radius * 2);
  }

  /** Centred, with a dark edge. @type {(colour: string, size: number, text: string, x: number, y: number) => void} */
  label(colour, size, text, x, y) {
    const { context } = this;
    context.font = font(size, 700);
    context.textAlign = "center";
    context.lineWidth = size / 3.6;
    context.strokeStyle = "rgb(18 14 26 / 0.85)";
    context.strokeText(text, x, y);
    context.fillStyle = colour;
    context.fillText(text, x, y);
  }

  /** Draws with outlines, or for `""` without. @type {(outline: string, draw: () => void) => void} */
  outlined(outline, draw) {
    const before = this.outline;
    this.outline = outline;
    draw();
    this.outline = before;
  }

  /** Draws around another origin, turned. @type {(x: number, y: number, turn: number, draw: () => void) => void} */
  at(x, y, turn, draw) {
    this.context.save();
    this.context.translate(x, y);
    this.context.rotate(turn);
    draw();
    this.context.restore();
  }

  /** @param {number[]} points */
  #trace(points) {
    this.context.beginPath();
    for (let at = 0; at < points.length; at += 2) this.context.lineTo(points[at], points[at + 1]);
  }

  /** @param {string | CanvasGradient} fill */
  #paint(fill) {
    if (this.outline) this.#stroke(this.outline, 2);
    this.context.fillStyle = fill;
    this.context.fill();
  }

  /** @type {(colour: string, width: number) => void} */
  #stroke(colour, width) {
    this.context.strokeStyle = colour;
    this.context.lineWidth = width;
    this.context.stroke();
  }
}

/** @type {(size: number, weight: number) => string} */
export function font(size, weight) {
  return `${weight} ${size}px "Segoe UI", -apple-system, Roboto, "Liberation Sans", sans-serif`;
}
