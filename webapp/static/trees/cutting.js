// Edits that change which words and sentences there are. Each works in place, and renumbers.

import { setArc, setHead } from "./annotating.js";
import * as conllu from "./conllu.js";
import { BLANK } from "./conllu.js";

const OF_THE_WHOLE = /^(newdoc|newpar|sent_id|parallel_id|text$)/;
const MANY = 1000; // more empty nodes than any word has
const SPACING = ["SpaceAfter", "SpacesAfter"];

// Point every head somewhere else, or nowhere.
function repoint(sentence, target) {
  for (const node of sentence.nodes) {
    node.head = target(node.head);
    const arcs = conllu.enhancedArcs(node).map(([head, relation]) => [target(head), relation]);
    if (arcs.length) conllu.setEnhancedArcs(node, arcs.filter(([head]) => head !== BLANK));
    if (node.guess) node.guess.head = target(node.guess.head);
  }
}

// A node may come with any id of the right kind that no other has. Arcs to absent nodes go.
function renumber(sentence, wordsBefore = 0) {
  const ids = new Map([["0", "0"]]);
  let [words, empties] = [wordsBefore, wordsBefore && MANY];
  for (const node of sentence.nodes) {
    const old = node.id;
    if (conllu.isToken(node)) node.id = `${words + 1}-${words + sizeOf(node)}`;
    else if (conllu.isEmpty(node)) node.id = `${words}.${++empties}`;
    else [node.id, empties] = [`${++words}`, 0];
    ids.set(old, node.id);
  }
  repoint(sentence, (head) => ids.get(head) ?? BLANK);
}

const sizeOf = (token) => conllu.rangeOf(token).reduce((first, last) => last - first + 1);
const resize = (token, size) => (token.id = `1-${size}`);

function replace(sentence, node, nodes) {
  sentence.nodes.splice(sentence.nodes.indexOf(node), 1, ...nodes);
}

function moveSpacing(from, to) {
  for (const name of SPACING) {
    const value = conllu.miscValue(from, name);
    conllu.setMiscValue(from, name, "");
    conllu.setMiscValue(to, name, value);
  }
}

const bare = (text) => text.replace(/\s/g, "");

// The longest part keeps the annotation. Parts that do not spell the word go under a multiword token.
export function splitWord(sentence, word, forms, asToken) {
  const written = word.form;
  const longest = forms.indexOf(forms.reduce((best, form) => (form.length > best.length ? form : best)));
  const parts = forms.map((form, place) => Object.assign(place === longest ? word : conllu.newNode({ id: `new${place}` }), { form }));
  const over = conllu.tokenOver(sentence, word);
  if (over) {
    resize(over, sizeOf(over) + parts.length - 1);
  } else if (asToken || bare(forms.join("")) !== bare(written)) {
    parts.unshift(conllu.newNode({ id: `1-${parts.length}`, form: written }));
    moveSpacing(word, parts[0]);
  } else {
    moveSpacing(word, parts.at(-1));
    let rest = written;
    for (const part of parts.slice(0, -1)) {
      rest = rest.trimStart().slice(part.form.length);
      conllu.setMiscValue(part, "SpaceAfter", /^\s/.test(rest) ? "" : "No");
    }
  }
  replace(sentence, word, parts);
  renumber(sentence);
}

export const nextWord = (sentence, word) => conllu.wordsOf(sentence)[word.id];

export function canMergeWords(sentence, word) {
  const next = nextWord(sentence, word);
  return Boolean(next) && conllu.tokenOver(sentence, word) === conllu.tokenOver(sentence, next);
}

// The word that is higher in the tree keeps its annotation, and takes the other's dependents.
export function mergeWords(sentence, word) {
  const next = nextWord(sentence, word);
  const over = conllu.tokenOver(sentence, word);
  const isNextHigher = isBelow(sentence, word, next) || (word.head === BLANK && !isBelow(sentence, next, word) && next.head !== BLANK);
  const [kept, gone] = isNextHigher ? [next, word] : [word, next];
  const joint = over || !conllu.hasSpaceAfter(word) ? "" : " ";
  const lemma = [word.lemma, next.lemma].includes(BLANK) ? kept.lemma : word.lemma + joint + next.lemma;
  const gloss = [word, next].map((node) => conllu.miscValue(node, "Gloss")).filter(Boolean).join("-");
  Object.assign(kept, { form: word.form + joint + next.form, lemma });
  for (const column of ["lemma", "upos", "xpos", "feats"]) if (kept[column] === BLANK) kept[column] = gone[column];
  conllu.setMiscValue(kept, "Gloss", gloss);
  moveSpacing(next, kept);
  replace(sentence, gone, []);
  repoint(sentence, (head) => (head === gone.id ? kept.id : head));
  conllu.setEnhancedArcs(kept, conllu.enhancedArcs(kept).filter(([head]) => head !== kept.id));
  if (kept.head === kept.id) kept.head = BLANK;
  if (kept.guess?.head === kept.id) kept.guess = gone.guess?.head === kept.id ? undefined : gone.guess;
  if (over && sizeOf(over) === 2) {
    kept.form = over.form;
    moveSpacing(over, kept);
    replace(sentence, over, []);
  } else if (over) resize(over, sizeOf(over) - 1);
  renumber(sentence);
  if (joint) conllu.setCommentValue(sentence, "text", conllu.spelledOut(sentence)); // it may have had several spaces
}

export function isBelow(sentence, word, other) {
  const words = conllu.wordsOf(sentence);
  let above = word;
  for (let steps = 0; above && steps < words.length; steps++) {
    above = words[above.head - 1];
    if (above === other) return true;
  }
  return false;
}

export function canJoinAsToken(sentence, word) {
  const next = nextWord(sentence, word);
  const last = conllu.tokenOver(sentence, word) ?? word;
  return Boolean(next) && !conllu.tokenOver(sentence, next) && !conllu.hasSpaceAfter(last);
}

// Put a word and the next, which are written with no space, under one multiword token.
export function joinAsToken(sentence, word) {
  const next = nextWord(sentence, word);
  let token = conllu.tokenOver(sentence, word);
  if (!token) {
    token = conllu.newNode({ id: "1-1", form: word.form });
    moveSpacing(word, token);
    replace(sentence, word, [token, word]);
  }
  token.form += next.form;
  resize(token, sizeOf(token) + 1);
  moveSpacing(next, token);
  renumber(sentence);
}

// Its words become tokens if they spell it, and otherwise one word.
export function dissolveToken(sentence, token) {
  const [first, last] = conllu.rangeOf(token);
  const words = conllu.wordsOf(sentence).slice(first - 1, last);
  if (words.map((word) => word.form).join("") === token.form) {
    for (const word of words) conllu.setMiscValue(word, "SpaceAfter", "No");
    moveSpacing(token, words.at(-1));
    replace(sentence, token, []);
  } else {
    for (let left = last - first; left; left--) mergeWords(sentence, conllu.wordsOf(sentence)[first - 1]);
  }
}

export function addEmptyNode(sentence, after) {
  replace(sentence, after, [after, conllu.newNode({ id: "new.1" })]);
  renumber(sentence);
}

export function removeEmptyNode(sentence, node) {
  replace(sentence, node, []);
  renumber(sentence);
}

export function canSplitSentence(sentence, word) {
  const over = conllu.tokenOver(sentence, word);
  return word.id !== "1" && (!over || `${conllu.rangeOf(over)[0]}` === word.id);
}

// Begin a new sentence at this word. Arcs across the cut go; a part with one loose word takes it as root.
export function splitSentence(sentences, sentence, word) {
  const cut = sentence.nodes.indexOf(conllu.tokenOver(sentence, word) ?? word);
  const second = { comments: [], nodes: sentence.nodes.splice(cut) };
  const ids = sentences.map((other) => conllu.commentValue(other, "sent_id"));
  let id = conllu.commentValue(sentence, "sent_id");
  while (id && ids.includes(id)) id += "b";
  conllu.setCommentValue(second, "sent_id", id);
  sentences.splice(sentences.indexOf(sentence) + 1, 0, second);
  for (const part of [sentence, second]) {
    renumber(part);
    conllu.setCommentValue(part, "text", conllu.spelledOut(part));
    const words = conllu.wordsOf(part);
    const loose = words.filter((node) => node.head === BLANK);
    const isRootless = !words.some((node) => node.head === "0");
    if (isRootless && loose.length === 1 && loose[0].deprel !== BLANK) setHead(part, loose[0], "0");
  }
}

// Join the next sentence to this one. Its root is left with no head.
export function mergeSentences(sentences, sentence) {
  const [second] = sentences.splice(sentences.indexOf(sentence) + 1, 1);
  const hasRoot = sentence.nodes.some((node) => node.head === "0");
  for (const node of second.nodes) {
    if (node.head === "0" && hasRoot) setArc(second, node, BLANK, BLANK);
    if (node.guess?.head === "0") node.guess.head = BLANK;
  }
  renumber(second, conllu.wordsOf(sentence).length);
  sentence.nodes.push(...second.nodes);
  renumber(sentence);
  conllu.setCommentValue(sentence, "text", conllu.spelledOut(sentence));
  for (const line of second.comments.filter((other) => !OF_THE_WHOLE.test(conllu.keyOf(other)))) {
    const key = conllu.keyOf(line);
    const values = [sentence, second].map((part) => conllu.commentValue(part, key));
    if (values[0] && /^(text_|translat|translit|english)/.test(key)) conllu.setCommentValue(sentence, key, values.join(" "));
    else if (!sentence.comments.includes(line)) sentence.comments.push(line);
  }
}
