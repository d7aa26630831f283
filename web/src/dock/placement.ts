import { Maximize2, PanelBottom, PanelRight } from "lucide-react";
import { createPreference, useStore } from "../lib/store";
import { type Dock, navigate, useRoute } from "../route/route";

export const PLACES = [
  { place: "below", label: "Dock below the map", icon: PanelBottom },
  { place: "beside", label: "Dock beside the map", icon: PanelRight },
  { place: "full", label: "Full size", icon: Maximize2 },
] as const;

const prefersBeside = createPreference("dock.beside", false);

/** The dock's share of the height or the width. */
export const shares = {
  below: createPreference("dock.height", 0.36),
  beside: createPreference("dock.width", 0.45),
};

export function usePlace(): Dock {
  const isBeside = useStore(prefersBeside);
  return useRoute().dock ?? (isBeside ? "beside" : "below");
}

export function moveDock(dock: Dock): void {
  if (dock !== "full") prefersBeside.set(dock === "beside");
  navigate({ dock });
}
