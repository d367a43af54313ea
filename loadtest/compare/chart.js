// Cost against players, as SVG.

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [760, 400, 56, 24, 56, 48];
const COLOURS = ["#c2410c", "#7c3aed", "#0369a1", "#64748b"];

/**
 * @param {Record<string, [number, number][]>} lines By name: players, and microseconds.
 * @returns {string}
 */
export function chart(lines) {
  const points = Object.values(lines).flat();
  const maxPlayers = Math.ceil(Math.max(...points.map(([players]) => players)) / 500) * 500;
  const maxCost = Math.ceil(Math.max(...points.map(([, cost]) => cost)) / 10) * 10;
  const x = (/** @type {number} */ players) =>
    Math.round(LEFT + (players / maxPlayers) * (WIDTH - LEFT - RIGHT));
  const y = (/** @type {number} */ cost) =>
    Math.round(HEIGHT - BOTTOM - (cost / maxCost) * (HEIGHT - TOP - BOTTOM));

  const parts = [
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    `<text x="${LEFT}" y="30" font-size="16" font-weight="600">Server CPU for each player and tick, in µs (plain, 20 Hz)</text>`,
    `<text x="${x(maxPlayers / 2)}" y="${HEIGHT - 8}" text-anchor="middle">Players in one zone</text>`,
  ];
  for (let cost = 0; cost <= maxCost; cost += 10) {
    parts.push(`<path d="M${LEFT} ${y(cost)}H${WIDTH - RIGHT}" stroke="#e2e8f0"/>`);
    parts.push(`<text x="${LEFT - 8}" y="${y(cost) + 4}" text-anchor="end">${cost}</text>`);
  }
  for (let players = 0; players <= maxPlayers; players += 500) {
    parts.push(`<text x="${x(players)}" y="${y(0) + 18}" text-anchor="middle">${players}</text>`);
  }
  Object.entries(lines).forEach(([name, line], index) => {
    const [colour, legendY] = [COLOURS[index], TOP + 20 + 22 * index];
    const corners = line
      .toSorted((a, b) => a[0] - b[0])
      .map(([players, cost]) => [x(players), y(cost)]);
    parts.push(
      `<polyline points="${corners.join(" ")}" fill="none" stroke="${colour}" stroke-width="2"/>`,
    );
    for (const [cx, cy] of [...corners, [WIDTH - 200, legendY - 4]]) {
      parts.push(`<circle cx="${cx}" cy="${cy}" r="3.5" fill="${colour}"/>`);
    }
    parts.push(`<text x="${WIDTH - 188}" y="${legendY}">${name}</text>`);
  });
  const style = 'font-family="system-ui, sans-serif" font-size="13" fill="#0f172a"';
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" ${style}>\n${parts.join("\n")}\n</svg>\n`;
}
