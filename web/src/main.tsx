import "./theme/tokens.css";
import "./theme/base.css";
import "./theme/theme";
import { createRoot } from "react-dom/client";
import { redeemLaunchCode } from "./api/token";
import { App } from "./app/App";

addEventListener("hashchange", redeemLaunchCode);

void redeemLaunchCode().then(() => {
  const root = document.getElementById("root");
  if (root) createRoot(root).render(<App />);
});
