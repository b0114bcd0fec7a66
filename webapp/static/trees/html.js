export const element = (id) => document.getElementById(id);

// Children that are strings stay text.
export function html(name, properties, ...children) {
  const { dataset = {}, ...rest } = properties;
  const made = Object.assign(document.createElement(name), rest);
  Object.assign(made.dataset, dataset);
  made.append(...children);
  return made;
}

// The sentence as it reads, with each word something to tap.
export function runningText(words, name, propertiesOf) {
  return words.flatMap((word) => [
    html(name, { ...propertiesOf(word), dataset: { place: word.place } }, word.node.form),
    word.hasSpaceAfter ? " " : "",
  ]);
}
