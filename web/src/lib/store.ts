import { useSyncExternalStore } from "react";

export interface Channel<T> {
  emit(value: T): void;
  /** Returns the function that stops listening. */
  listen(listener: (value: T) => void): () => void;
}

export function createChannel<T = void>(): Channel<T> {
  const listeners = new Set<(value: T) => void>();
  return {
    emit(value) {
      for (const listener of [...listeners]) listener(value);
    },
    listen(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export interface Store<T> {
  get(): T;
  set(value: T): void;
  listen(listener: () => void): () => void;
}

export function createStore<T>(initial: T): Store<T> {
  const changes = createChannel();
  let current = initial;
  return {
    get: () => current,
    set(value) {
      if (Object.is(value, current)) return;
      current = value;
      changes.emit();
    },
    listen: changes.listen,
  };
}

/** A store that outlives the page and follows other tabs. A value of another type than `initial` is ignored. */
export function createPreference<T>(name: string, initial: T): Store<T> {
  const key = `studio.${name}`;
  const read = (): T => {
    try {
      const saved: unknown = JSON.parse(localStorage.getItem(key) ?? "null");
      return saved !== null && typeof saved === typeof initial ? (saved as T) : initial;
    } catch {
      return initial;
    }
  };
  const store = createStore(read());
  addEventListener("storage", (event) => event.key === key && store.set(read()));
  return {
    ...store,
    set(value) {
      store.set(value);
      try {
        localStorage.setItem(key, JSON.stringify(value));
      } catch {
        // With storage refused or full, the value lasts as long as the page.
      }
    },
  };
}

export function useStore<T>(store: Store<T>): T {
  return useSyncExternalStore(store.listen, store.get);
}
