// Figures against players, as SVG. It brings its own background, so it reads on any page.

/**
 * @typedef {{ title: string, isLogarithmic?: boolean, goal?: number }} Axis
 * @typedef {Axis & { lines: number[][][] }} Panel For each series, its players and figures.
 */

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [760, 400, 60, 28, 52, 84];
const COLOURS = ["#0369a1", "#c2410c", "#7c3aed", "#15803d", "#64748b"];
const LETTER_WIDTH = 7;

/**
 * @param {string[]} names Of the series.
 * @param {Panel[]} panels They stand side by side.
 */
export function svg(names, panels) {
  const width = WIDTH / panels.length;
  const parts = [
    `<title>${panels.map(({ title }) => title).join("; ")}</title>`,
    `<rect width="${WIDTH}" height="${HEIGHT}" rx="6" fill="#fff"/>`,
    ...panels.flatMap((panel, index) => plot(panel, index * width, width)),
  ];
  let x = LEFT;
  names.forEach((name, index) => {
    parts.push(dot([x, HEIGHT - 20], COLOURS[index]), text(x + 10, HEIGHT - 16, name, "start"));
    x += 30 + LETTER_WIDTH * name.length;
  });
  const style = 'font-family="system-ui, sans-serif" font-size="13" fill="#0f172a"';
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" ${style}>\n${parts.join("\n")}\n</svg>\n`;
}

/**
 * @param {Panel} panel
 * @param {number} offset
 * @param {number} width
 */
function plot({ title, lines, isLogarithmic, goal }, offset, width) {
  const [left, right, bottom] = [offset + LEFT, offset + width - RIGHT, HEIGHT - BOTTOM];
  const values = [...lines.flat().map(([, value]) => value), ...(goal ? [goal] : [])];
  const across = evenMarks(Math.max(...lines.flat().map(([players]) => players)), width / 100);
  const up = isLogarithmic ? powersOfTen(values) : evenMarks(Math.max(...values), 7);
  const x = scale(across, left, right, Number);
  const y = scale(up, bottom, TOP, isLogarithmic ? Math.log : Number);

  const parts = [
    `<text x="${left}" y="30" font-size="16" font-weight="600">${title}</text>`,
    text((left + right) / 2, bottom + 38, "Players in one zone", "middle"),
    ...across.map((mark) => text(x(mark), bottom + 18, mark.toLocaleString("en"), "middle")),
    ...up.map((mark) => text(left - 8, y(mark) + 4, mark.toLocaleString("en"), "end")),
    ...up.map((mark) => `<path d="M${left} ${y(mark)}H${right}" stroke="#e2e8f0"/>`),
  ];
  if (goal) {
    parts.push(`<path d="M${left} ${y(goal)}H${right}" stroke="#64748b" stroke-dasharray="4"/>`);
    parts.push(text(left - 8, y(goal) + 4, `Goal ${goal}`, "end"));
  }
  lines.forEach((line, index) => {
    const corners = line.map(([players, value]) => [x(players), y(value)]);
    const stroke = `fill="none" stroke="${COLOURS[index]}" stroke-width="2"`;
    parts.push(`<polyline points="${corners.join(" ")}" ${stroke}/>`);
    parts.push(...corners.map((corner) => dot(corner, COLOURS[index])));
  });
  return parts;
}

/** @type {(x: number, y: number, words: string, anchor: string) => string} */
const text = (x, y, words, anchor) =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${words}</text>`;

/** @type {(centre: number[], colour: string) => string} */
const dot = ([x, y], colour) => `<circle cx="${x}" cy="${y}" r="3.5" fill="${colour}"/>`;

/**
 * Maps the span of the marks to that of the pixels.
 *
 * @param {number[]} marks
 * @param {number} from
 * @param {number} to
 * @param {(value: number) => number} bend
 */
function scale(marks, from, to, bend) {
  const [low, high] = [bend(marks[0]), bend(marks[marks.length - 1])];
  return (/** @type {number} */ value) =>
    Math.round(from + ((bend(value) - low) / (high - low)) * (to - from));
}

/**
 * Round numbers, from zero to the largest value or just past it.
 *
 * @param {number} largest
 * @param {number} mostSteps
 */
function evenMarks(largest, mostSteps) {
  const power = 10 ** Math.floor(Math.log10(largest / mostSteps));
  const step = power * ([1, 2, 5].find((n) => n * power * mostSteps >= largest) ?? 10);
  return Array.from({ length: Math.ceil(largest / step) + 1 }, (_, n) => n * step);
}

/** @param {number[]} values */
function powersOfTen(values) {
  const low = Math.floor(Math.log10(Math.min(...values)));
  const high = Math.floor(Math.log10(Math.max(...values))) + 1;
  return Array.from({ length: high - low + 1 }, (_, n) => 10 ** (low + n));
}
