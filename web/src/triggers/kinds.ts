import { CalendarClock, Clock, type LucideIcon, Webhook, Zap } from "lucide-react";
import type { Schemas } from "../api/types";

export type TriggerKind = Schemas["TriggerInfo"]["kind"];

export const KINDS: Record<TriggerKind, { name: string; icon: LucideIcon }> = {
  schedule: { name: "Schedule", icon: Clock },
  once: { name: "One-off", icon: CalendarClock },
  event: { name: "Event", icon: Zap },
  webhook: { name: "Webhook", icon: Webhook },
};

export const PROVIDERS = { github: "GitHub", stripe: "Stripe", slack: "Slack" };
