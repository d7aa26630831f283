/** Programs that start a production run. Each needs nothing but its language. */

import { formatJson, isNumber } from "../forms/json";

export interface Request {
  url: string;
  /** Without one, the program reads it from the environment. */
  key: string | null;
  body: { agent: string; input: unknown; wait: true };
}

export const KEY_VARIABLE = "STUDIO_RUN_KEY";

const quoted = (text: string) => JSON.stringify(text);
const shellWord = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

function pythonValue(value: unknown, indent = ""): string {
  if (value === null || value === undefined) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "object" || isNumber(value)) return JSON.stringify(value);
  const inner = `${indent}    `;
  const isList = Array.isArray(value);
  const lines = Object.entries(value).map(
    ([name, each]) => `\n${inner}${isList ? "" : `${quoted(name)}: `}${pythonValue(each, inner)},`,
  );
  const members = lines.length ? `${lines.join("")}\n${indent}` : "";
  return isList ? `[${members}]` : `{${members}}`;
}

function python({ url, key, body }: Request): string {
  return `import json
${key ? "" : "import os\n"}from urllib.request import Request, urlopen

key = ${key ? quoted(key) : `os.environ["${KEY_VARIABLE}"]`}
body = ${pythonValue(body)}
headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
request = Request(${quoted(url)}, json.dumps(body).encode(), headers)
run = json.load(urlopen(request))
print(run["status"], json.dumps(run["output"]))
`;
}

function typescript({ url, key, body }: Request): string {
  const json = formatJson(body);
  // A literal would round a long integer, and take `__proto__` for the prototype.
  const needsText = /\d{16}|"__proto__"/.test(json);
  return `const key = ${key ? quoted(key) : `process.env.${KEY_VARIABLE}`};
const body = ${needsText ? quoted(JSON.stringify(body)) : `JSON.stringify(${json})`};

async function main() {
  const response = await fetch(${quoted(url)}, {
    method: "POST",
    headers: { Authorization: \`Bearer \${key}\`, "Content-Type": "application/json" },
    body,
  });
  if (!response.ok) throw new Error(await response.text());
  const run = await response.json();
  console.log(run.status, JSON.stringify(run.output));
}

main();
`;
}

function curl({ url, key, body }: Request): string {
  return `curl ${shellWord(url)} \\
  -H ${key ? shellWord(`Authorization: Bearer ${key}`) : `"Authorization: Bearer $${KEY_VARIABLE}"`} \\
  -H 'Content-Type: application/json' \\
  -d ${shellWord(JSON.stringify(body))}
`;
}

export const LANGUAGES = { cURL: curl, Python: python, TypeScript: typescript };
