import { createPreference } from "../lib/store";

/** The API token. Empty when this browser has none that the server accepts. */
export const token = createPreference("token", "");

/** Trades the launch link's single-use code for the token, and takes the code out of the address. */
export async function redeemLaunchCode(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (!code) return;
  history.replaceState(null, "", location.pathname + location.search);
  try {
    const headers = { Authorization: `Bearer ${code}` };
    const response = await fetch("/api/launch", { method: "POST", headers });
    if (response.ok) token.set(((await response.json()) as { token: string }).token);
  } catch {
    // A saved token may still be good. With none, the page asks for a new link.
  }
}
