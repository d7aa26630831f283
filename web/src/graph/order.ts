/**
 * Ranks nodes in execution order: the reverse postorder of a depth-first walk from the roots.
 * A link to a node of lower rank closes a loop. Nodes that no root reaches come last.
 */
export function executionOrder(
  ids: string[],
  links: { from: string; to: string }[],
  roots: string[],
): Map<string, number> {
  const unwalked = new Map(ids.map((id) => [id, [] as string[]]));
  for (const { from, to } of links) unwalked.get(from)?.push(to);

  function walk(starts: string[]): string[] {
    const finished: string[] = [];
    const stack = [{ id: "", next: [...starts] }];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const id = top.next.pop();
      if (id === undefined) {
        stack.pop();
        if (stack.length) finished.push(top.id);
        continue;
      }
      const next = unwalked.get(id);
      if (next) stack.push({ id, next });
      unwalked.delete(id);
    }
    return finished.reverse();
  }

  const ordered = [...walk(roots), ...ids.flatMap((id) => walk([id]))];
  return new Map(ordered.map((id, rank) => [id, rank]));
}
