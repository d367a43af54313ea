// The slider that chooses which floor of a level the map shows.

import { el, setText } from "../ui/dom.js";
import { BAND } from "./floors.js";

/** @import { Floors } from "./floors.js" */

/** @param {(height: number) => void} onChange */
export function heightPicker(onChange) {
  const slider = el("input", { type: "range", step: String(BAND), ariaLabel: "Height" });
  const reading = el("span");
  const element = el("div", { className: "height", hidden: true }, "Height", slider, reading);
  function change() {
    slider.ariaValueText = `${slider.valueAsNumber.toFixed(1)} m`;
    setText(reading, slider.ariaValueText);
    onChange(slider.valueAsNumber);
  }
  slider.oninput = change;
  return {
    element,
    /** @param {Floors | undefined} floors */
    offer(floors) {
      const wasHidden = element.hidden;
      element.hidden = !floors;
      if (!floors) return;
      [slider.min, slider.max] = [floors.lowest.toFixed(1), floors.highest.toFixed(1)];
      if (wasHidden) slider.value = floors.main.toFixed(1);
      change();
    },
  };
}
