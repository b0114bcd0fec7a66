// Feedback on a practice sentence: the right tree, and where the informant's differs.

import { showFeedback } from "../dialogs.js";
import { html } from "../html.js";
import { _ } from "../words.js";
import { drawDifferences, wordsIn } from "./differences.js";
import { arcOf } from "./reading.js";

export function teach({ direction, practice }, given) {
  const [right, own] = [practice.conllu, given].map(wordsIn);
  const differences = right.map((word, place) => ["head", "deprel", "upos"].filter((column) => own[place]?.[column] !== word[column]));
  const missed = right.filter(({ place }) => differences[place].length);
  const lessons = missed.map((word) => html("li", {}, `${arcOf(word)} `, html("bdi", { className: "hint" }, `${word.deprel}, ${word.upos}`)));
  const verdict = _("Words right: %(right)s of %(all)s", { right: right.length - missed.length, all: right.length });
  showFeedback(verdict, practice.explanation, drawDifferences(right, differences, direction), html("ul", {}, ...lessons));
}
