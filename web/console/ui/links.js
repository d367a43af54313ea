// The addresses of views.

/**
 * @param {string} name
 * @param {number} [layer] The zone's first open layer, unless given.
 */
export function zoneAddress(name, layer) {
  const params = new URLSearchParams({ name });
  if (layer !== undefined) params.set("layer", String(layer));
  return `#zone?${params}`;
}

/** @param {string} name */
export const characterAddress = (name) => `#characters?${new URLSearchParams({ name })}`;
