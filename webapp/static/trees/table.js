// Every column of every line, and the comments, as fields.

import { html } from "../html.js";
import { _ } from "../words.js";
import { setComments, setField } from "./annotating.js";
import { BLANK, COLUMNS, isEmpty, isToken } from "./conllu.js";
import { addEmptyNode, removeEmptyNode } from "./cutting.js";

const EDITED = COLUMNS.slice(1);

export class Table {
  #shape = "";

  // `change(edit)` gives `edit` the sentences as they then are.
  constructor(container, change) {
    Object.assign(this, { container, change });
    container.addEventListener("keydown", (event) => this.#move(event));
  }

  // Fields are rebuilt only when the lines change, or typing would lose its place.
  show(sentences, words) {
    const shape = JSON.stringify(sentences.map(({ nodes }) => nodes.map((node) => node.id)));
    if (shape !== this.#shape) this.container.replaceChildren(...sentences.flatMap((sentence, at) => this.#build(sentence, at)));
    this.#shape = shape;
    const wordOf = new Map(words.map((word) => [word.node, word]));
    const rows = this.container.querySelectorAll("tbody tr");
    sentences.flatMap(({ nodes }) => nodes).forEach((node, row) => {
      const word = wordOf.get(node);
      for (const field of rows[row].querySelectorAll("input")) {
        const { column } = field.dataset;
        fill(field, node[column] === BLANK && column !== "form" ? "" : node[column]);
        field.placeholder = word?.suggested.includes(column) ? word[column] : "";
        field.size = Math.min(40, Math.max(3, field.value.length, field.placeholder.length));
        field.ariaInvalid = Boolean(word?.problems.some((problem) => problem.column === column));
      }
    });
    this.container.querySelectorAll("textarea").forEach((field, at) => {
      fill(field, sentences[at].comments.join("\n"));
      field.rows = Math.min(8, sentences[at].comments.length + 1);
    });
  }

  #build(sentence, at) {
    const comments = html("textarea", { spellcheck: false, onchange: () => this.#commit(comments, (all) => setComments(all[at], comments.value)) });
    const titles = html("tr", {}, ...COLUMNS.map((column) => html("th", { scope: "col" }, column.toUpperCase())), html("td", {}));
    const table = html("table", {}, html("thead", {}, titles), html("tbody", {}, ...sentence.nodes.map((node, row) => this.#row(node, at, row))));
    return [html("div", { className: "scroller" }, table), html("label", { className: "field" }, _("Comments"), comments)];
  }

  #row(node, at, row) {
    const cells = EDITED.map((column) => {
      const field = html("input", { dir: "auto", spellcheck: false, autocapitalize: "none", ariaLabel: _("%(column)s of %(number)s", { column: column.toUpperCase(), number: node.id }), dataset: { column, node: node.id } });
      field.onchange = () => this.#commit(field, (all) => setField(all[at], all[at].nodes[row], column, field.value));
      if (["upos", "deprel"].includes(column)) field.setAttribute("list", `${column}-names`);
      return html("td", {}, field);
    });
    const [title, edit] = isEmpty(node) ? [_("Remove"), removeEmptyNode] : [_("Add empty node"), addEmptyNode];
    const onclick = () => this.change((all) => edit(all[at], all[at].nodes[row]));
    const button = html("button", { className: "link", ariaLabel: `${title}: ${node.id}`, onclick }, title);
    return html("tr", {}, html("th", { scope: "row" }, node.id), ...cells, html("td", {}, isToken(node) ? "" : button));
  }

  #commit(field, edit) {
    delete field.dataset.shown;
    this.change(edit);
  }

  #move(event) {
    const { column } = event.target.dataset;
    if (event.key !== "Enter" || !column || event.ctrlKey || event.metaKey || event.isComposing) return;
    const fields = [...this.container.querySelectorAll(`[data-column=${column}]`)];
    fields[fields.indexOf(event.target) + (event.shiftKey ? -1 : 1)]?.select();
  }
}

// Leave alone what is being typed, unless the value beneath it has changed.
export function fill(field, value) {
  if (field.dataset.shown !== value) field.value = field.dataset.shown = value;
}
