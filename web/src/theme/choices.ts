import { Monitor, Moon, Sun } from "lucide-react";

export const THEME_CHOICES = [
  { choice: "light", label: "Light", icon: Sun },
  { choice: "dark", label: "Dark", icon: Moon },
  { choice: "system", label: "System", icon: Monitor },
] as const;
