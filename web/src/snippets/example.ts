import { api } from "../api/client";
import { withDefaults } from "../forms/draft";
import { maskedParts } from "../forms/refusal";
import { type Shape, shapeOf } from "../forms/shape";
import type { Scope } from "../production/scope";

interface Example {
  input: unknown;
  /** It was made up from the schema, so the agent may refuse it. */
  isGuess: boolean;
}

/** The last input in production, or the defaults, or else the last local input. */
export async function exampleInput({ at }: Scope, signal: AbortSignal): Promise<Example> {
  const contract = await api.post("/api/agents/contract", at, signal);
  const shape = shapeOf(contract.input_schema);
  // Defaults are spelt out only for an absent input: a given one is known to be valid as it is.
  if (contract.ready) return { input: contract.input ?? defaults(shape), isGuess: false };
  const [last] = await api.get("/api/runs", { agent: at.agent, limit: 1 }, signal);
  const input = last && (await api.get("/api/runs/{id}", { id: last.id }, signal)).input;
  if (input != null && maskedParts(input).length === 0) return { input, isGuess: false };
  return { input: guess(shape), isGuess: true };
}

const defaults = (shape: Shape) => withDefaults(shape, undefined) ?? null;

function guess(shape: Shape): unknown {
  if (shape.default !== undefined) return shape.default;
  switch (shape.kind) {
    case "object":
      return Object.fromEntries(
        shape.fields.filter((each) => each.required).map((each) => [each.name, guess(each.shape)]),
      );
    case "text":
      return "text";
    case "number":
      return 1;
    case "choice":
      return shape.options[0];
    default:
      return defaults(shape);
  }
}
