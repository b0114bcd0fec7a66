// What a draft shows: the informant's decisions with suggestions in the gaps, and what is wrong with it.

import { BLANK, featuresOf, hasSpaceAfter, miscValue, rangeOf, tokenOver, wordsOf } from "./conllu.js";

const SUBTYPED = /^([a-z]+):[a-z]+$/;
const FEATURE = /^[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9]*$/;
const NEEDED = { head: "head", deprel: "relation", upos: "tag" };

// One entry for each word of the sentences, in order.
export function read(sentences, { labels, doubtful }) {
  const all = [];
  for (const sentence of sentences) {
    const words = wordsOf(sentence).map((node, place) => wordOf(sentence, node, all.length + place, doubtful));
    const byId = new Map(words.map((word) => [word.node.id, word]));
    for (const word of words) word.headWord = byId.get(word.head);
    const roots = words.filter((word) => word.head === "0");
    for (const word of words) word.problems = [...arcProblems(word, roots, words.length), ...labelProblems(word, labels)];
    all.push(...words);
  }
  return all;
}

function wordOf(sentence, node, place, doubtful) {
  const guess = node.guess ?? { head: BLANK, upos: BLANK, relations: [] };
  const head = node.head === BLANK ? guess.head : node.head;
  const relation = head === "0" ? "root" : head === BLANK ? BLANK : (guess.relations.find((name) => name !== "root") ?? BLANK);
  const shown = { head, deprel: node.deprel === BLANK ? relation : node.deprel, upos: node.upos === BLANK ? guess.upos : node.upos };
  const suggested = Object.keys(shown).filter((column) => shown[column] !== node[column]);
  const token = tokenOver(sentence, node);
  const endsToken = !token || `${rangeOf(token)[1]}` === node.id;
  return {
    ...{ sentence, node, place, token, suggested, ...shown },
    gloss: miscValue(node, "Gloss"),
    hasSpaceAfter: !endsToken || hasSpaceAfter(token ?? node),
    // A relation that was suggested for another head is in doubt too.
    isDoubtful: suggested.some((column) => column !== "upos") && (guess.doubt >= doubtful || head !== guess.head),
    gaps: Object.keys(NEEDED).filter((column) => shown[column] === BLANK).map((column) => NEEDED[column]),
  };
}

// Isolated, so that a right-to-left word does not reorder the sentence around it.
export const quoted = (text) => `“\u2068${text}\u2069”`;

function* arcProblems(word, roots, count) {
  const name = quoted(word.node.form);
  const fault = (text) => ({ column: "head", text, isFault: true });
  let above = word.headWord;
  for (let steps = 0; above && above !== word && steps < count; steps++) above = above.headWord;
  if (above === word) yield fault(`${name} is in a cycle: its heads lead back to it.`);
  if (word.head === "0" && roots.length > 1) yield fault(`There are ${roots.length} roots: ${roots.slice(0, 4).map((root) => quoted(root.node.form)).join(", ")}. A tree has one.`);
  if (!word.headWord && !["0", BLANK].includes(word.head)) yield fault(`The head of ${name} is not a word of this sentence.`);
  if (![word.head, word.deprel].includes(BLANK) && (word.head === "0") !== (word.deprel.split(":")[0] === "root")) {
    yield fault(`${name}: the relation “root” goes with the head 0, and with no other.`);
  }
}

// A well-formed label that the project lacks is pointed out, but may stay.
function* labelProblems({ node, deprel, upos }, labels) {
  const has = (column, name) => name === BLANK || Object.hasOwn(labels[column], name);
  if (!has("upos", upos)) yield { column: "upos", text: `${quoted(upos)} is not a tag.`, isFault: true };
  if (node.deprel !== BLANK && !has("deprel", deprel)) {
    const isFault = !has("deprel", deprel.match(SUBTYPED)?.[1]);
    yield { column: "deprel", text: `${quoted(deprel)} is not ${isFault ? "a relation" : "one of this project’s relations"}.`, isFault };
  }
  for (const feature of featuresOf(node.feats).filter((name) => !has("feats", name))) {
    const isFault = !FEATURE.test(feature);
    yield { column: "feats", text: `${quoted(feature)} is not ${isFault ? "a feature such as Case=Nom" : "one of this project’s features"}.`, isFault };
  }
}
