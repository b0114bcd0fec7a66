// What the editor asks about a word. `change(edit)` gives `edit` the word as it then is.

import { _ } from "../words.js";
import { setArc, setField, setHead } from "./annotating.js";
import * as conllu from "./conllu.js";
import { BLANK } from "./conllu.js";
import * as cutting from "./cutting.js";
import { ask, askText, closePicker, matching } from "./picker.js";
import { quoted } from "./reading.js";

const SEARCH = _("Type a name or a meaning");
const UNLISTED = _("Not in this project’s list.");
const MOST_CUTS = 60;

const named = ({ form }) => ({ word: quoted(form) });

// What was typed can always be chosen, last. The editor then says if it is unknown.
function labelChoices(meanings, first, current, set) {
  return (typed) => {
    const found = matching(meanings, typed, first);
    const isListed = found.some(({ name }) => name.toLowerCase() === typed.toLowerCase());
    if (typed && !isListed) found.push({ name: typed, meaning: UNLISTED });
    if (!typed && current !== BLANK) found.push({ name: BLANK, meaning: _("Leave it open.") });
    return found.map((choice) => ({ ...choice, isSet: choice.name === current, choose: () => set(choice.name) }));
  };
}

export function relation(word, labels, change) {
  const set = (name) =>
    change(({ sentence, node, head }) => {
      if (name === "root") setHead(sentence, node, "0");
      else setArc(sentence, node, name === BLANK || head === "0" ? node.head : head, name);
    });
  const title = word.headWord ? _("Relation of %(word)s to %(head)s", { ...named(word.node), head: quoted(word.headWord.node.form) }) : _("Relation of %(word)s", named(word.node));
  const first = [word.deprel, ...(word.node.guess?.relations ?? [])];
  ask({ title, placeholder: SEARCH, choicesFor: labelChoices(labels.deprel, first, word.node.deprel, set) });
}

export function tag(word, labels, change) {
  const set = (name) => change(({ sentence, node }) => setField(sentence, node, "upos", name));
  const choicesFor = labelChoices(labels.upos, [word.upos], word.node.upos, set);
  ask({ title: _("Part of speech of %(word)s", named(word.node)), placeholder: SEARCH, choicesFor });
}

export function features(word, labels, change) {
  let own = conllu.featuresOf(word.node.feats);
  const guessed = conllu.featuresOf(word.node.guess?.feats ?? BLANK);
  const set = (names) => change(({ node }) => (node.feats = conllu.featureField((own = names))));
  const nameOf = (feature) => feature.split("=")[0];
  // A second value of one feature is rare, and is given in the table.
  const toggle = (name) => set(own.includes(name) ? own.filter((other) => other !== name) : [...own.filter((other) => nameOf(other) !== nameOf(name)), name]);
  const choicesFor = (typed) => {
    const meanings = { ...Object.fromEntries(own.map((name) => [name, UNLISTED])), ...labels.feats };
    const listed = labelChoices(meanings, [...own, ...guessed], BLANK, toggle)(typed);
    const choices = listed.filter(({ name }) => name.includes("=")).map((choice) => ({ ...choice, isSet: own.includes(choice.name) }));
    if (typed) return choices;
    const suggestion = { name: _("As suggested"), meaning: guessed.join(", "), choose: () => set(guessed) };
    const done = { name: _("Done"), meaning: _("Choose a feature to add it, or to take it away."), choose: closePicker };
    return [...(guessed.length && !own.length ? [suggestion] : []), done, ...choices];
  };
  ask({ title: _("Features of %(word)s", named(word.node)), placeholder: SEARCH, choicesFor, staysOpen: true });
}

export function lemma({ node: { form, lemma } }, labels, change) {
  askText(_("Lemma of %(word)s", named({ form })), lemma === BLANK ? form : lemma, (typed) => change(({ sentence, node }) => setField(sentence, node, "lemma", typed)));
}

export function gloss(word, labels, change) {
  askText(_("Gloss of %(word)s", named(word.node)), word.gloss, (typed) => change(({ node }) => conllu.setMiscValue(node, "Gloss", typed.replaceAll("|", "/"))));
}

export function spelling({ node: { form } }, labels, change) {
  askText(_("Spelling of %(word)s", named({ form })), form, (typed) => typed && change(({ sentence, node }) => setField(sentence, node, "form", typed)));
}

// Every place to cut is a choice, so that nobody need type in the word's script.
function cutChoices(word, asToken, change) {
  const { form } = word.node;
  const letters = [...new Intl.Segmenter().segment(form)].slice(1, MOST_CUTS);
  const cuts = letters.filter(({ segment }) => segment.trim()).map(({ index }) => [form.slice(0, index).trim(), form.slice(index)]);
  return (typed) => {
    const parts = typed.split(" ");
    const offered = typed === conllu.tidy(form) ? cuts : parts.length > 1 ? [parts] : [];
    return offered.map((forms) => ({
      name: forms.join(" + "),
      choose: () => change(({ sentence, node }) => cutting.splitWord(sentence, node, forms, asToken)),
    }));
  };
}

export function split(word, labels, change) {
  const title = _("Split %(word)s: choose a cut, or type its parts with spaces", named(word.node));
  ask({ title, value: word.node.form, choicesFor: cutChoices(word, false, change) });
}

export function token(word, labels, change) {
  const [written, next] = [(word.token ?? word.node).form, cutting.nextWord(word.sentence, word.node)];
  const others = [
    word.token && {
      name: _("Remove the token"),
      meaning: _("%(word)s stops being a multiword token.", named({ form: written })),
      choose: () => change(({ sentence, token }) => cutting.dissolveToken(sentence, token)),
    },
    cutting.canJoinAsToken(word.sentence, word.node) && {
      name: written + next.form,
      meaning: _("One token with the next word."),
      choose: () => change(({ sentence, node }) => cutting.joinAsToken(sentence, node)),
    },
  ].filter(Boolean);
  // A token may hold no space.
  const cuts = /\s/.test(written) ? () => [] : cutChoices(word, true, change);
  const choicesFor = (typed) => [...(typed === conllu.tidy(word.node.form) ? others : []), ...cuts(typed)];
  ask({ title: _("The words in %(word)s: choose a cut, or type them with spaces", named({ form: written })), value: word.node.form, choicesFor });
}
