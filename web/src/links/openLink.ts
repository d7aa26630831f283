/** The page is another origin's, and its address is a secret, so it gets no handle on the Studio. */
export function openLink(url: string): void {
  if (/^https?:/.test(url)) window.open(url, "_blank", "noopener,noreferrer");
}
