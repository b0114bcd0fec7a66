export const element = (id) => document.getElementById(id);

// Children that are strings stay text.
export function html(name, properties, ...children) {
  const { dataset = {}, ...rest } = properties;
  const made = Object.assign(document.createElement(name), rest);
  Object.assign(made.dataset, dataset);
  made.append(...children);
  return made;
}
