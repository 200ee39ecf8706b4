/** Keys to sets of values. Most keys have one value, which is held without a set to save memory. */
export class Multimap<Key, Value extends object> {
  readonly #values = new Map<Key, Value | Set<Value>>();

  get(key: Key): Value[] {
    const held = this.#values.get(key);
    return held === undefined ? [] : held instanceof Set ? [...held] : [held];
  }

  add(key: Key, value: Value): void {
    const held = this.#values.get(key);
    if (held instanceof Set) held.add(value);
    else this.#values.set(key, held === undefined || held === value ? value : new Set([held, value]));
  }

  delete(key: Key, value: Value): void {
    const held = this.#values.get(key);
    if (held instanceof Set) held.delete(value);
    else if (held === value) this.#values.delete(key);
  }
}
