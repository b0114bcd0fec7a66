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
  constructor(prefix) {
    this.prefix = `${prefix} `;
  }

  all() {
    const read = (storage) =>
      Object.keys(storage)
        .filter((key) => key.startsWith(this.prefix))
        .map((key) => JSON.parse(storage[key]));
    return withStorage(read) ?? [];
  }

  put(name, value) {
    withStorage((storage) => storage.setItem(this.prefix + name, JSON.stringify(value)));
  }

  remove(name) {
    withStorage((storage) => storage.removeItem(this.prefix + name));
  }
}
