// Sentences as CoNLL-U has them. Fields stay text, so what is not edited is written back as read.

export const BLANK = "_";
export const COLUMNS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"];

export function newNode(fields) {
  return { ...Object.fromEntries(COLUMNS.map((column) => [column, BLANK])), ...fields };
}

export function parse(text) {
  const blocks = text.split("\n\n").filter(Boolean);
  return blocks.map((block) => {
    const lines = block.split("\n");
    const rows = lines.filter((line) => !line.startsWith("#")).map((line) => line.split("\t"));
    return {
      comments: lines.filter((line) => line.startsWith("#")),
      nodes: rows.map((row) => Object.fromEntries(COLUMNS.map((column, place) => [column, row[place]]))),
    };
  });
}

export function dump(sentences) {
  const line = (node) => COLUMNS.map((column) => node[column]).join("\t");
  return sentences.map(({ comments, nodes }) => [...comments, ...nodes.map(line), "", ""].join("\n")).join("");
}

// What someone typed, as a field may hold it.
export const tidy = (typed) => typed.normalize("NFC").replace(/[\s\p{Cc}]+/gu, " ").trim();

export const isToken = (node) => node.id.includes("-");
export const isEmpty = (node) => node.id.includes(".");
export const isWord = (node) => !isToken(node) && !isEmpty(node);
export const wordsOf = (sentence) => sentence.nodes.filter(isWord);
export const rangeOf = (token) => token.id.split("-").map(Number);

export function tokenOver(sentence, word) {
  const covers = ([first, last]) => first <= word.id && word.id <= last;
  return sentence.nodes.find((node) => isToken(node) && covers(rangeOf(node)));
}

// FEATS, DEPS and MISC are lists.
export const entriesOf = (field) => (field === BLANK ? [] : field.split("|"));
export const fieldOf = (entries) => entries.join("|") || BLANK;

export function miscValue(node, name) {
  return entriesOf(node.misc).find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1) ?? "";
}

export function setMiscValue(node, name, value) {
  node.misc = fieldOf(replaced(entriesOf(node.misc), (entry) => entry.startsWith(`${name}=`), value && `${name}=${value}`));
}

export const hasSpaceAfter = (node) => miscValue(node, "SpaceAfter") !== "No";

export function spelledOut(sentence) {
  const written = sentence.nodes.filter((node) => isToken(node) || (isWord(node) && !tokenOver(sentence, node)));
  return written.map((node) => node.form + (hasSpaceAfter(node) ? " " : "")).join("").trimEnd();
}

export const keyOf = (comment) => comment.slice(1).split("=")[0].trim();

export function commentValue(sentence, key) {
  return sentence.comments.find((line) => keyOf(line) === key)?.replace(/^[^=]*=?/, "").trim() ?? "";
}

export function setCommentValue(sentence, key, value) {
  sentence.comments = replaced(sentence.comments, (line) => keyOf(line) === key, value && `# ${key} = ${value}`);
}

// A treebank that has translations keeps them under a key of its own.
export function translationKey(sentence) {
  return sentence.comments.map(keyOf).find((key) => /^(translation|text_en|english_text)$/.test(key)) ?? "translation";
}

// Leave one such entry, where the first one stood; with no `entry`, leave none.
function replaced(entries, isSuch, entry) {
  const place = entries.findIndex(isSuch);
  const rest = entries.filter((other) => !isSuch(other));
  if (entry) rest.splice(place < 0 ? rest.length : place, 0, entry);
  return rest;
}

// "Case=Acc,Dat" is two features to a person.
export function featuresOf(field) {
  return entriesOf(field).flatMap((entry) => {
    const [name, values] = entry.split("=");
    return values ? values.split(",").map((value) => `${name}=${value}`) : entry;
  });
}

export function featureField(features) {
  const byName = {};
  for (const [name, ...value] of [...new Set(features)].map((feature) => feature.split("="))) {
    (byName[`${name}=`] ??= []).push(value.join("="));
  }
  return fieldOf(alphabetical(Object.entries(byName).map(([name, values]) => name + alphabetical(values).join(","))));
}

const alphabetical = (texts) => texts.sort((one, other) => (one.toLowerCase() < other.toLowerCase() ? -1 : 1));

export function enhancedArcs(node) {
  return entriesOf(node.deps).map((entry) => entry.match(/^([^:]*):?(.*)$/s).slice(1));
}

export function setEnhancedArcs(node, arcs) {
  const rank = (head) => head.split(".").reduce((sum, part, place) => sum + part / 1e6 ** place, 0);
  arcs.sort((one, other) => rank(one[0]) - rank(other[0]) || (one[1] < other[1] ? -1 : 1));
  node.deps = fieldOf([...new Set(arcs.map((arc) => arc.join(":")))]);
}
