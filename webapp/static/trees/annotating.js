// Edits that leave the words as they are. Each changes its sentence in place.

import * as conllu from "./conllu.js";
import { BLANK } from "./conllu.js";

export function setHead(sentence, word, head) {
  const relation = head === "0" ? "root" : word.deprel === "root" ? BLANK : word.deprel;
  setArc(sentence, word, head, relation);
}

// An enhanced arc that only repeats the basic one moves with it.
export function setArc(sentence, word, head, relation) {
  const isEnhanced = sentence.nodes.some((node) => node.deps !== BLANK);
  const arcs = conllu.enhancedArcs(word);
  const twin = arcs.find((arc) => arc[0] === word.head && `${arc[1]}:`.startsWith(`${word.deprel}:`));
  const wasWhole = word.head !== BLANK && word.deprel !== BLANK;
  if (isEnhanced && (twin || !wasWhole) && (head !== word.head || relation !== word.deprel)) {
    const moved = [head, twin && relation === word.deprel ? twin[1] : relation];
    conllu.setEnhancedArcs(word, [...arcs.filter((arc) => arc !== twin), ...(moved.includes(BLANK) ? [] : [moved])]);
  }
  Object.assign(word, { head, deprel: relation });
}

export function setField(sentence, node, column, typed) {
  const value = conllu.tidy(typed) || BLANK;
  const spelling = conllu.spelledOut(sentence);
  if (column === "head" && conllu.isWord(node)) setHead(sentence, node, value);
  else if (column === "deprel" && conllu.isWord(node)) setArc(sentence, node, node.head, value);
  else if (column === "upos") node.upos = value.toUpperCase();
  else if (column === "feats" && /^[^=|]+=[^=|]+(\|[^=|]+=[^=|]+)*$/.test(value)) {
    node.feats = conllu.featureField(conllu.featuresOf(value));
  } else node[column] = value;
  if (conllu.spelledOut(sentence) !== spelling) conllu.setCommentValue(sentence, "text", conllu.spelledOut(sentence));
}

export function setComments(sentence, typed) {
  const lines = typed.split("\n").filter(conllu.tidy);
  const tidied = (line) => (conllu.tidy(line).startsWith("#") ? "" : "# ") + conllu.tidy(line);
  sentence.comments = lines.map((line) => (sentence.comments.includes(line) ? line : tidied(line)));
}

// Make a word's suggestions the informant's own. Features are not on show, so they are not among them.
export function accept({ sentence, node, head, deprel, upos }) {
  setArc(sentence, node, head, deprel);
  node.upos = upos;
}
