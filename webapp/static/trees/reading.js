// What a draft shows: the informant's decisions with suggestions in the gaps, and what is wrong with it.

import { html } from "../html.js";
import { _ } from "../words.js";
import { BLANK, featuresOf, hasSpaceAfter, miscValue, rangeOf, tokenOver, wordsOf } from "./conllu.js";

const SUBTYPED = /^([a-z]+):[a-z]+$/;
const FEATURE = /^[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9]*$/;
const NEEDED = { head: _("Head"), deprel: _("Relation"), upos: _("Tag") };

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

export function arcOf({ node, head, headWord }) {
  const word = quoted(node.form);
  if (head === "0") return _("%(word)s is the root.", { word });
  return headWord ? _("%(word)s belongs to %(head)s.", { word, head: quoted(headWord.node.form) }) : _("%(word)s has no head yet.", { word });
}

function* arcProblems(word, roots, count) {
  const name = quoted(word.node.form);
  const fault = (text) => ({ column: "head", text, isFault: true });
  let above = word.headWord;
  for (let steps = 0; above && above !== word && steps < count; steps++) above = above.headWord;
  if (above === word) yield fault(_("%(word)s is in a cycle: its heads lead back to it.", { word: name }));
  if (word.head === "0" && roots.length > 1) yield fault(_("A tree has one root, but this has several: %(words)s.", { words: roots.slice(0, 4).map((root) => quoted(root.node.form)).join(", ") }));
  if (!word.headWord && !["0", BLANK].includes(word.head)) yield fault(_("The head of %(word)s is not a word of this sentence.", { word: name }));
  if (![word.head, word.deprel].includes(BLANK) && (word.head === "0") !== (word.deprel.split(":")[0] === "root")) {
    yield fault(_("%(word)s: the relation “root” goes with the head 0, and with no other.", { word: name }));
  }
}

// A well-formed label that the project lacks is pointed out, but may stay.
function* labelProblems({ node, deprel, upos }, labels) {
  const has = (column, name) => name === BLANK || Object.hasOwn(labels[column], name);
  const unlisted = (name) => _("%(name)s is not in this project’s list.", { name: quoted(name) });
  if (!has("upos", upos)) yield { column: "upos", text: _("%(name)s is not a tag.", { name: quoted(upos) }), isFault: true };
  if (node.deprel !== BLANK && !has("deprel", deprel)) {
    const isFault = !has("deprel", deprel.match(SUBTYPED)?.[1]);
    yield { column: "deprel", text: isFault ? _("%(name)s is not a relation.", { name: quoted(deprel) }) : unlisted(deprel), isFault };
  }
  for (const feature of featuresOf(node.feats).filter((name) => !has("feats", name))) {
    const isFault = !FEATURE.test(feature);
    yield { column: "feats", text: isFault ? _("%(name)s is not a feature such as Case=Nom.", { name: quoted(feature) }) : unlisted(feature), isFault };
  }
}

// The sentence as it reads, with each word something to tap.
export function runningText(words, name, propertiesOf) {
  return words.flatMap((word) => [
    html(name, { ...propertiesOf(word), dataset: { place: word.place } }, word.node.form),
    word.hasSpaceAfter ? " " : "",
  ]);
}
