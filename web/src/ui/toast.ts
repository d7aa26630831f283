import { asApiError } from "../api/client";
import { createStore } from "../lib/store";

const SHOWN_MS = { success: 4000, danger: 12_000 };
const MOST_SHOWN = 4;

export interface Toast {
  message: string;
  tone: keyof typeof SHOWN_MS;
}

export const toasts = createStore<Toast[]>([]);

export function dismissToast(shown: Toast): void {
  toasts.set(toasts.get().filter((each) => each !== shown));
}

export function toast(message: string, tone: Toast["tone"] = "success"): void {
  const shown = { message, tone };
  toasts.set([...toasts.get().filter((each) => each.message !== message), shown].slice(-MOST_SHOWN));
  setTimeout(() => dismissToast(shown), SHOWN_MS[tone]);
}

/** For an action with no place of its own to show a failure: `api.post(…).catch(toastError)`. */
export function toastError(error: unknown): void {
  toast(asApiError(error).message, "danger");
}
