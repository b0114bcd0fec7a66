// A tree with the words marked where another version differs.

import { html } from "../html.js";
import { parse } from "./conllu.js";
import { draw } from "./drawing.js";
import { read } from "./reading.js";

export const wordsIn = (text) => read(parse(text), { labels: { upos: {}, deprel: {}, feats: {} } });

// `differences` names, for each word, the columns to mark.
export function drawDifferences(words, differences, direction) {
  words.forEach((word, place) => (word.problems = differences[place].map((column) => ({ column }))));
  const drawing = draw(words, { isRightToLeft: direction === "rtl" });
  drawing.ariaHidden = true; // the words beside it say the same
  return html("div", { className: "drawing", dir: direction, tabIndex: 0 }, drawing);
}
