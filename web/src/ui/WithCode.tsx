/** A message from the server, with what it puts in backticks set as code. */
export function WithCode({ text }: { text: string }) {
  const pieces = [...text.matchAll(/`([^`]+)`|[^`]+|`/g)];
  return pieces.map(({ 0: whole, 1: code, index }) => (code ? <code key={index}>{code}</code> : whole));
}
