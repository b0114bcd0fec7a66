// Storage may be full or switched off. What it would hold then lives in memory alone.

function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    return undefined;
  }
}

// A key for each entry, so that two tabs never overwrite each other's.
export class Shelf {
  constructor(...names) {
    this.prefix = `${names.join(" ")} `;
  }

  entries() {
    const read = (storage) =>
      Object.keys(storage)
        .filter((key) => key.startsWith(this.prefix))
        .map((key) => [key.slice(this.prefix.length), JSON.parse(storage[key])]);
    return withStorage(read) ?? [];
  }

  all() {
    return this.entries().map(([, value]) => value);
  }

  // Says whether it is stored.
  put(name, value) {
    return withStorage((storage) => storage.setItem(this.prefix + name, JSON.stringify(value)) ?? true) ?? false;
  }

  remove(name) {
    withStorage((storage) => storage.removeItem(this.prefix + name));
  }
}
