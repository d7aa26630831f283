/**
 * JSON that means what was typed. `JSON.parse` rounds large integers, drops a repeated key and seldom says
 * where a mistake is, so input is read here. A number that JavaScript would respell stays as its source text.
 */

export class JsonError extends Error {}

interface ExactNumber {
  readonly rawJSON: string;
}

const native = JSON as { rawJSON?: (text: string) => ExactNumber; isRawJSON?: (value: unknown) => boolean };

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const WORD = /true|false|null/y;
const SPACE = /[ \t\r\n]*/y;
const DEEPEST = 200;

export function isNumber(value: unknown): value is number | ExactNumber {
  return typeof value === "number" || native.isRawJSON?.(value) === true;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isNumber(value);
}

/** A key's value, never one that every object inherits, such as `constructor`. */
export function member(record: Record<string, unknown>, key: string): unknown {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

export function formatJson(value: unknown): string {
  return JSON.stringify(value, null, 2) ?? "";
}

function exactNumber(text: string): number | ExactNumber {
  const value = Number(text);
  if (!Number.isFinite(value) && /[.eE]/.test(text)) throw new JsonError(`${text} is too large a number.`);
  if (String(value) === text) return value;
  if (native.rawJSON) return native.rawJSON(text);
  if (/[.eE]/.test(text) || Number.isSafeInteger(value)) return value;
  throw new JsonError(`This browser would round ${text}. Use a newer browser, or the command line.`);
}

export function parseJson(text: string): unknown {
  let at = 0;

  function fail(reason: string, where = at): never {
    const lines = text.slice(0, where).split("\n");
    throw new JsonError(`Line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ${reason}.`);
  }

  function match(pattern: RegExp): string | undefined {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0];
    at += found?.length ?? 0;
    return found;
  }

  function take(mark: string): boolean {
    match(SPACE);
    if (text[at] !== mark) return false;
    at += 1;
    return true;
  }

  function restOfString(): string {
    const start = at - 1;
    while (at < text.length && text[at] !== '"' && text[at] !== "\n") at += text[at] === "\\" ? 2 : 1;
    if (text[at] !== '"') fail("this text has no closing quote on its line", start);
    at += 1;
    try {
      return JSON.parse(text.slice(start, at));
    } catch {
      return fail("this text holds a tab or a backslash that needs a \\ before it", start);
    }
  }

  function restOfList(close: string, item: () => void): void {
    if (take(close)) return;
    for (;;) {
      item();
      if (take(close)) return;
      if (!take(",")) fail(`expected a comma or ${close}`);
      const comma = at - 1;
      if (take(close)) fail(`remove the comma before ${close}`, comma);
    }
  }

  function restOfObject(depth: number): Record<string, unknown> {
    const members = new Map<string, unknown>();
    restOfList("}", () => {
      if (!take('"')) fail("expected a name in double quotes");
      const start = at - 1;
      const key = restOfString();
      if (members.has(key)) fail(`"${key}" is given twice`, start);
      if (!take(":")) fail("expected a colon");
      members.set(key, value(depth + 1));
    });
    return Object.fromEntries(members);
  }

  function value(depth: number): unknown {
    if (depth > DEEPEST) fail(`this is nested more than ${DEEPEST} deep`);
    if (take('"')) return restOfString();
    if (take("{")) return restOfObject(depth);
    if (take("[")) {
      const items: unknown[] = [];
      restOfList("]", () => items.push(value(depth + 1)));
      return items;
    }
    const number = match(NUMBER);
    if (number) return exactNumber(number);
    const word = match(WORD);
    return word ? JSON.parse(word) : fail('expected a value, such as "text", 12, true, null, [] or {}');
  }

  const result = value(0);
  match(SPACE);
  return at < text.length ? fail("expected nothing more") : result;
}

/** A number as people write it, which may start with + or 0, or have a point at either end. */
export function parseNumber(text: string): unknown {
  const parts = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?([eE][+-]?\d+)?$/.exec(text.trim());
  if (!parts) throw new JsonError("Enter a number, such as 12 or 0.5.");
  const [, sign, whole = "", fraction, exponent = ""] = parts;
  const digits = whole.replace(/^0+/, "") || "0";
  return exactNumber(`${sign === "-" ? "-" : ""}${digits}${fraction ? `.${fraction}` : ""}${exponent}`);
}

/** Whether `JSON.parse` may have rounded an integer on the way to this value. */
export function mayBeRounded(value: unknown): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === "object" && value !== null && Object.values(value).some(mayBeRounded);
}
