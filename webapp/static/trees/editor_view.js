// Showing a draft: its text, its tree, and the selected word's buttons.

import { element, html } from "../html.js";
import { _ } from "../words.js";
import { BLANK, commentValue, translationKey } from "./conllu.js";
import { draw } from "./drawing.js";
import { explained } from "./picker.js";
import { arcOf, quoted, runningText } from "./reading.js";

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
  element("translation").textContent = commentValue(word.sentence, translationKey(word.sentence)) || _("Add a translation");
  showValues(word);
  showPrompt(word, cursor, labels);
  showProblem(draft, words, word);
  const suggested = words.filter((other) => other.suggested.length).length;
  element("finish").textContent = suggested ? _("Accept %(count)s and finish", { count: suggested }) : _("Finish");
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
  const isSuggested = word.suggested.some((column) => column !== "upos");
  const whose = word.isDoubtful ? _("This is a doubtful suggestion.") : isSuggested ? _("This is a suggestion.") : "";
  const meaning = Object.hasOwn(labels.deprel, word.deprel) ? html("span", { className: "hint" }, ...explained(labels.deprel[word.deprel])) : "";
  const choosing = typed ? _("Head %(number)s… Type another digit, or go on.", { number: typed }) : _("Which word does %(word)s belong to? Tap it, or tap %(word)s again to stop.", { word: name });
  element("prompt").replaceChildren(...(aimed !== null ? [choosing] : said ? [said] : [`${arcOf(word)} ${whose} `, meaning]));
  element("prompt").className = aimed !== null || said ? "asks" : "";
}

// The selected word's first. What the server found stays until there is an edit that may have mended it.
function showProblem(draft, words, word) {
  const found = [word, ...words].flatMap((other) => other.problems.map((problem) => problem.text));
  const flagged = draft.item.problem && !draft.isEdited ? _("This sentence has a fault: %(cause)s", { cause: draft.item.problem }) : "";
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
