// A tree as SVG. Its attributes make it whole as a file; on the page, trees.css colours it.

import { BLANK } from "./conllu.js";

const FAMILY = getComputedStyle(document.body).fontFamily;
const SIZES = { form: 19, label: 13, note: 13, number: 11 };
const [NARROWEST, GAP, MARGIN, LABEL_HEIGHT] = [52, 14, 10, 24];
const [LOWEST_STEP, HIGHEST_STEP] = [8, 22];
const LONGEST_TEXT = 40;
// Baselines, below the top of the relations' row.
const ROWS = { relation: 16, form: 50, tag: 77, gloss: 100, token: 100, number: 116 };

const ruler = document.createElement("canvas").getContext("2d");

export function svg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children.filter(Boolean));
  return element;
}

const shortened = (text) => (text.length > LONGEST_TEXT ? `${[...text].slice(0, LONGEST_TEXT).join("")}…` : text);
const orGap = (value) => (value === BLANK ? "?" : value);
const classes = (named) => Object.keys(named).filter((name) => named[name]).join(" ");

function widthOf(text, size) {
  ruler.font = `600 ${size}px ${FAMILY}`;
  return ruler.measureText(shortened(text)).width;
}

function text(content, x, y, size, attributes = {}) {
  return svg("text", { x, y, "font-size": size, "unicode-bidi": "plaintext", ...attributes }, shortened(content));
}

function columnsOf(words, isRightToLeft) {
  let edge = MARGIN;
  const columns = words.map((word) => {
    const labels = [word.deprel, word.upos].map((label) => widthOf(label, SIZES.label) + 8);
    const width = GAP + Math.max(NARROWEST - GAP, widthOf(word.node.form, SIZES.form), widthOf(word.gloss, SIZES.note), ...labels);
    edge += width + (word.place && word.node.id === "1" ? 2 * GAP : 0);
    return { x: edge - width / 2, width };
  });
  const width = Math.ceil(edge + MARGIN);
  return { width, columns: columns.map((column) => ({ ...column, x: isRightToLeft ? width - column.x : column.x })) };
}

// Shorter arcs lie lower, and leave their head further from its middle, so that nested arcs never touch.
function arcsOf(words) {
  const span = (word) => Math.abs(word.place - word.headWord.place);
  const dependents = words.filter((word) => word.headWord && span(word)).sort((one, other) => span(one) - span(other));
  const heights = words.map(() => 0);
  const arcs = dependents.map((word) => {
    const ends = [word.place, word.headWord.place].sort((one, other) => one - other);
    const level = 1 + Math.max(...heights.slice(...ends));
    heights.fill(level, ...ends);
    return { word, level, side: `${word.headWord.place} ${word.place < word.headWord.place}` };
  });
  const taken = {};
  for (const arc of [...arcs].reverse()) arc.rank = taken[arc.side] = (taken[arc.side] ?? 0) + 1;
  return arcs.map((arc) => ({ ...arc, siblings: taken[arc.side] }));
}

function arrow(word, line, x, floor, selected) {
  const isSuggested = word.suggested.includes("head");
  const isWrong = word.problems.some((problem) => problem.column === "head");
  const kinds = { arc: true, suggested: isSuggested, doubtful: isSuggested && word.isDoubtful, wrong: isWrong, selected: word.place === selected };
  const stroke = { fill: "none", stroke: "currentColor", "stroke-width": 1.5, "stroke-dasharray": isSuggested ? "4 3" : "none" };
  return svg("g", { class: classes(kinds) }, svg("path", { d: `${line}V${floor - 6}`, ...stroke }), svg("path", { d: `M${x} ${floor}l-4 -7h8z` }));
}

function arcLine({ word, level, rank, siblings }, columns, floor, step) {
  const [from, to] = [columns[word.headWord.place], columns[word.place]];
  const way = Math.sign(to.x - from.x);
  const start = from.x + way * (4 + rank * Math.min(5, (from.width / 2 - 8) / siblings));
  const [top, bend] = [floor - 8 - level * step, 7];
  return `M${start} ${floor}V${top + bend}q0 ${-bend} ${way * bend} ${-bend}H${to.x - way * bend}q${way * bend} 0 ${way * bend} ${bend}`;
}

function label(word, column, { x, width }, baseline) {
  const isSuggested = word.suggested.includes(column);
  const isDoubtful = column === "deprel" && word.isDoubtful;
  const isWrong = word.problems.some((problem) => problem.column === column);
  const kinds = { label: true, suggested: isSuggested, doubtful: isDoubtful, gap: word[column] === BLANK, wrong: isWrong };
  const box = { x: x - width / 2 + 3, y: baseline - 16, width: width - 6, height: LABEL_HEIGHT - 1, rx: 6, fill: "none" };
  const font = isSuggested ? { "font-style": "italic" } : { "font-weight": 600 };
  const content = orGap(word[column]) + (isDoubtful && word[column] !== BLANK ? "?" : "");
  return svg("g", { class: classes(kinds), "data-column": column }, svg("rect", box), text(content, x, baseline, SIZES.label, font));
}

function wordGroup(word, column, floor, rows, { selected, aimed }) {
  const { x, width } = column;
  const kinds = { word: true, selected: word.place === selected, aimed: word.place === aimed, wrong: word.problems.length };
  return svg(
    "g",
    { class: classes(kinds), "data-place": word.place },
    svg("rect", { class: "column", x: x - width / 2, y: floor, width, height: rows.number + 6, rx: 8, fill: "none" }),
    label(word, "deprel", column, floor + rows.relation),
    text(word.node.form, x, floor + rows.form, SIZES.form, { class: "form" }),
    label(word, "upos", column, floor + rows.tag),
    word.gloss && text(word.gloss, x, floor + rows.gloss, SIZES.note, { class: "note" }),
    text(word.node.id, x, floor + rows.number, SIZES.number, { class: "note" }),
  );
}

function tokenBrackets(words, columns, baseline) {
  return [...new Set(words.map((word) => word.token))].filter(Boolean).map((token) => {
    const xs = words.filter((word) => word.token === token).map((word) => columns[word.place].x);
    const [left, right] = [Math.min(...xs) - 16, Math.max(...xs) + 16];
    const bracket = svg("path", { d: `M${left} ${baseline - 17}v4H${right}v-4`, fill: "none", stroke: "currentColor" });
    return svg("g", { class: "note" }, bracket, text(token.form, (left + right) / 2, baseline + 2, SIZES.note));
  });
}

function sentenceBreaks(words, columns, height, isRightToLeft) {
  return words.filter((word) => word.place && word.node.id === "1").map(({ place }) => {
    const x = columns[place].x + (isRightToLeft ? 1 : -1) * (columns[place].width / 2 + GAP);
    return svg("path", { class: "note", d: `M${x} 4V${height - 4}`, stroke: "currentColor", "stroke-width": 3 });
  });
}

// Arcs share `room` pixels if they can, so that words hold still while the tree changes.
export function draw(words, { isRightToLeft, room = 0, selected, aimed }) {
  const { width, columns } = columnsOf(words, isRightToLeft);
  const arcs = arcsOf(words);
  const levels = Math.max(1, ...arcs.map((arc) => arc.level));
  const step = room ? Math.max(LOWEST_STEP, Math.min(HIGHEST_STEP, (room - 20) / levels)) : HIGHEST_STEP;
  const floor = Math.max(room, 20 + levels * step);
  const glossRoom = words.some((word) => word.gloss) ? 20 : 0;
  const tokenRoom = words.some((word) => word.token) ? 22 : 0;
  const rows = { ...ROWS, token: ROWS.token + glossRoom + 2, number: ROWS.number - 18 + glossRoom + tokenRoom };
  const height = floor + rows.number + 10;
  const rootLine = (word) => `M${columns[word.place].x} ${floor - 18 - levels * step}`;
  const lines = [
    ...arcs.map((arc) => [arc.word, arcLine(arc, columns, floor, step)]),
    ...words.filter((word) => word.head === "0").map((word) => [word, rootLine(word)]),
  ];
  return svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": FAMILY, "text-anchor": "middle", fill: "currentColor" },
    ...lines.map(([word, line]) => arrow(word, line, columns[word.place].x, floor, selected)),
    ...words.map((word) => wordGroup(word, columns[word.place], floor, rows, { selected, aimed })),
    ...tokenBrackets(words, columns, floor + rows.token),
    ...sentenceBreaks(words, columns, height, isRightToLeft),
  );
}

export function saveAsFile(drawing, name) {
  drawing.prepend(svg("rect", { width: "100%", height: "100%", fill: "white" }));
  const file = new Blob([new XMLSerializer().serializeToString(drawing)], { type: "image/svg+xml" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `${name}.svg` }).click();
}
