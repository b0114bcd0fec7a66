// The scripts' words in the page's language. `manage.py translations` collects every call of `_`.

const catalog = JSON.parse(document.getElementById("words").textContent);

export function _(text, values = {}) {
  return (catalog[text] || text).replace(/%\((\w+)\)s/g, (slot, name) => values[name]);
}
