// Scripts that run in the playable page before its own, and spare a test most of the painting.

/**
 * The page gets four frames a second, as on a slow machine. It gets ten for a moment after each
 * input, and while `watchCanvases` looks for what may be drawn only briefly.
 */
export function fewFrames() {
  const nextFrame = window.requestAnimationFrame;
  let [waiting, lastId, isAsked] = [new Map(), 0, false];
  let inputAt = 0;
  for (const type of ["pointerup", "keydown"]) {
    addEventListener(type, () => (inputAt = performance.now()), { capture: true });
  }
  function run(now) {
    const due = waiting;
    [waiting, isAsked] = [new Map(), false];
    for (const callback of due.values()) callback(now);
  }
  window.requestAnimationFrame = (callback) => {
    const isBusy = window.drawn || performance.now() - inputAt < 400;
    if (!isAsked) setTimeout(() => nextFrame(run), isBusy ? 100 : 250);
    isAsked = true;
    waiting.set(++lastId, callback);
    return lastId;
  };
  window.cancelAnimationFrame = (id) => waiting.delete(id);
}

/** Every call on a canvas is still made and checked, but an empty clip lets no pixel through. */
export function noPixels() {
  const canvas = HTMLCanvasElement.prototype;
  const { getContext } = canvas;
  const height = Object.getOwnPropertyDescriptor(canvas, "height");
  const contexts = new WeakMap();
  canvas.getContext = function (...words) {
    const context = getContext.apply(this, words);
    contexts.set(this, context);
    // The canvas still takes clicks, but the screen needs no repainting for it.
    this.style.objectPosition = "10000px 0";
    context.clip(new Path2D());
    return context;
  };
  // A new size takes the clip away.
  Object.defineProperty(canvas, "height", {
    set(pixels) {
      height.set.call(this, pixels);
      contexts.get(this)?.clip(new Path2D());
    },
  });
}
