export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Box extends Point, Size {}

export function shifted<T extends Point>(point: T, by: Point): T {
  return { ...point, x: point.x + by.x, y: point.y + by.y };
}

export function centre(box: Box): Point {
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

export function boxStyle({ x, y, width, height }: Box) {
  return { left: x, top: y, width, height };
}

/** Whether a route of level and upright lines passes through the inside of `box`. */
export function crosses(points: Point[], box: Box): boolean {
  const spans = (a: number, b: number, start: number, length: number) =>
    Math.max(a, b) > start + 1 && Math.min(a, b) < start + length - 1;
  return points.some((from, index) => {
    const to = points[index + 1];
    return to && spans(from.x, to.x, box.x, box.width) && spans(from.y, to.y, box.y, box.height);
  });
}

const CORNER = 8;
const ARROW_LENGTH = 7;
const ARROW_HALF_WIDTH = 3.5;

const distance = (a: Point, b: Point) => Math.hypot(b.x - a.x, b.y - a.y);
const pair = ({ x, y }: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;

function towards(from: Point, to: Point, length: number): Point {
  const share = length / (distance(from, to) || 1);
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/** SVG paths for a route with rounded corners, and for the arrowhead at its end. */
export function arrowPaths(points: Point[]): { line: string; head: string } {
  const [beforeTip, tip] = points.slice(-2);
  if (!beforeTip || !tip) return { line: "", head: "" };
  const base = towards(tip, beforeTip, ARROW_LENGTH);
  const route = [...points.slice(0, -1), base];
  const line = route.map((point, index) => {
    const [before, after] = [route[index - 1], route[index + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${pair(point)}`;
    const radius = Math.min(CORNER, distance(before, point) / 2, distance(point, after) / 2);
    return `L${pair(towards(point, before, radius))}Q${pair(point)} ${pair(towards(point, after, radius))}`;
  });
  const wing = (side: number) => {
    const scale = (side * ARROW_HALF_WIDTH) / ARROW_LENGTH;
    return pair(shifted(base, { x: (tip.y - base.y) * scale, y: (base.x - tip.x) * scale }));
  };
  return { line: line.join(""), head: `M${pair(tip)}L${wing(1)}L${wing(-1)}Z` };
}

/** The id of the box that an arrow key leads to. Boxes straight ahead beat nearer ones off to the side. */
export function nearestTowards(boxes: Map<string, Box>, from: Box, direction: Point): string | undefined {
  const origin = centre(from);
  let best: { id: string; cost: number } | undefined;
  for (const [id, box] of boxes) {
    const { x, y } = shifted(centre(box), { x: -origin.x, y: -origin.y });
    const ahead = x * direction.x + y * direction.y;
    const cost = ahead + 3 * Math.abs(x * direction.y + y * direction.x);
    if (ahead > 1 && (!best || cost < best.cost)) best = { id, cost };
  }
  return best?.id;
}
