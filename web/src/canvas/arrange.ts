import type { LayoutOptions } from "elkjs/lib/elk-api";
import type { Agent, Transition } from "../api/types";
import { fitScale } from "../graph/camera";
import type { Size } from "../graph/geometry";
import { type Layout, layered } from "../graph/layered";
import { textWidth } from "../graph/measure";
import { type Link, mergeLinks } from "../graph/mergeLinks";
import { traitsOf } from "./traits";

const NODE = { height: 34, minWidth: 96, padding: 30, perIcon: 20 };
/** Beyond this many steps no shape fits a screen, so only the first is laid out. */
const MOST_STEPS_TO_FIT = 60;
/** A shape gives way only to one that shows this much larger. */
const CLEAR_GAIN = 1.15;

const gaps = (between: number, within: number) => ({
  "elk.layered.spacing.nodeNodeBetweenLayers": String(between),
  "elk.spacing.nodeNode": String(within),
});
const DOWN = { "elk.direction": "DOWN", ...gaps(24, 28) };
const RIGHT = { "elk.direction": "RIGHT", ...gaps(28, 24) };
const WRAPPED = { "elk.layered.wrapping.strategy": "MULTI_EDGE" };
/** In order of preference. */
const SHAPES: LayoutOptions[] = [
  { ...DOWN, ...gaps(34, 36) },
  DOWN,
  RIGHT,
  { ...DOWN, ...WRAPPED, "elk.aspectRatio": "1.2" },
  { ...RIGHT, ...WRAPPED, "elk.aspectRatio": "3" },
];

export interface Shapes {
  links: Link[];
  /** One for each shape. Null where ELK could not make it. */
  layouts: (Layout | null)[];
}

/** A branch named for the step that it leads to needs no label. */
function labelOf(transitions: Transition[]): string | null {
  const labels = transitions.flatMap(({ label, to }) => (label && label !== to ? [label] : []));
  return [...new Set(labels)].join(", ") || null;
}

export async function arrangeSteps(agent: Agent): Promise<Shapes> {
  const sizes = new Map<string, Size>();
  for (const step of agent.steps.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
    const width = textWidth(step.name, "name") + NODE.padding + NODE.perIcon * traitsOf(step, agent).length;
    sizes.set(step.name, { width: Math.max(NODE.minWidth, width), height: NODE.height });
  }
  const links = mergeLinks(agent.transitions, new Set(sizes.keys()), labelOf);
  const shapes = sizes.size > MOST_STEPS_TO_FIT ? [DOWN] : SHAPES;
  const layouts = shapes.map((shape, index) => {
    const layout = layered(sizes, links, agent.entry, shape);
    return index ? layout.catch(() => null) : layout;
  });
  return { links, layouts: await Promise.all(layouts) };
}

/** The first shape that fits `frame` at full size, or else the one that shows largest. */
export function chooseShape({ layouts }: Shapes, frame: Size, current: number | null): number {
  const scales = layouts.map((layout) => (layout ? fitScale(layout, frame) : 0));
  const largest = Math.max(...scales);
  const kept = current === null ? 0 : (scales[current] ?? 0);
  return current !== null && kept * CLEAR_GAIN >= largest ? current : scales.indexOf(largest);
}
