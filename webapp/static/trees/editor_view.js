// Showing a draft: its text, its tree, and the selected word's buttons.

import { BLANK, commentValue, translationKey } from "./conllu.js";
import { draw } from "./drawing.js";
import { element, html, runningText } from "./html.js";
import { explained } from "./picker.js";
import { quoted } from "./reading.js";

const MARGIN = 60; // of the tree, kept in sight beside the selected word

export function show({ draft, words, cursor, labels }) {
  const word = words[cursor.selected];
  const { direction } = draft.item;
  const marks = (other) => [
    other === word && "selected",
    other === word.headWord && "head",
    other.place === cursor.aimed && "aimed",
    other.isDoubtful && "doubtful",
    other.problems.length && "wrong",
  ];
  element("running").dir = element("canvas").dir = direction;
  element("running").replaceChildren(...runningText(words, "span", (other) => ({ className: marks(other).filter(Boolean).join(" ") })));
  const room = Math.round(Math.max(70, Math.min(210, innerHeight * 0.5 - 235)));
  element("canvas").replaceChildren(draw(words, { isRightToLeft: direction === "rtl", room, ...cursor }));
  element("translation").textContent = commentValue(word.sentence, translationKey(word.sentence)) || "Add a translation";
  showValues(word);
  showPrompt(word, cursor, labels);
  showProblem(draft, words, word);
  const suggested = words.filter((other) => other.suggested.length).length;
  element("finish").textContent = suggested ? `Accept ${suggested} and finish` : "Finish";
}

function showValues({ node, head, headWord, deprel, upos, gloss, suggested }) {
  const values = { head: head === "0" ? "root" : (headWord?.node.form ?? head), deprel, upos, feats: node.feats, lemma: node.lemma, gloss };
  for (const [column, value] of Object.entries(values)) {
    const className = suggested.includes(column) ? "suggested" : "";
    Object.assign(element(`${column}-value`), { textContent: value && value !== BLANK ? value : "–", className });
  }
}

function showPrompt(word, { aimed, typed, said }, labels) {
  const name = quoted(word.node.form);
  const doubt = word.isDoubtful ? "a doubtful suggestion" : "suggested";
  const whose = word.suggested.includes("head") ? ` (${doubt})` : word.suggested.includes("deprel") ? `. Its relation is ${doubt}` : "";
  const arc = word.head === "0" ? "is the root" : word.headWord ? `belongs to ${quoted(word.headWord.node.form)}` : "has no head yet";
  const meaning = Object.hasOwn(labels.deprel, word.deprel) ? html("span", { className: "hint" }, ...explained(labels.deprel[word.deprel])) : "";
  const choosing = typed ? `Head ${typed}… Type another digit, or go on.` : `Which word does ${name} belong to? Tap it, or tap ${name} again to stop.`;
  element("prompt").replaceChildren(...(aimed !== null ? [choosing] : said ? [said] : [`${name} ${arc}${whose}. `, meaning]));
  element("prompt").className = aimed !== null || said ? "asks" : "";
}

// The selected word's first. What the server found stays until there is an edit that may have mended it.
function showProblem(draft, words, word) {
  const found = [word, ...words].flatMap((other) => other.problems.map((problem) => problem.text));
  const flagged = draft.item.problem && !draft.isEdited ? `This sentence is flagged: ${draft.item.problem}` : "";
  const text = found[0] ?? flagged;
  Object.assign(element("problem"), { textContent: text, hidden: !text });
}

// Scroll the text and the tree, but never the page.
export function reveal(place) {
  for (const [box, margin] of [[element("canvas"), MARGIN], [element("running"), 0]]) {
    const [outer, inner] = [box, box.querySelector(`[data-place="${place}"]`)].map((part) => part.getBoundingClientRect());
    const beyond = (near, far, spare) => Math.min(0, inner[near] - spare - outer[near]) || Math.max(0, inner[far] + spare - outer[far]);
    box.scrollBy(beyond("left", "right", margin), beyond("top", "bottom", 0));
  }
}
