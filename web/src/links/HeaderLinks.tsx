import { ChevronDown, ExternalLink } from "lucide-react";
import { ownDeployment, useStandings } from "../api/standings";
import { useTarget } from "../api/targets";
import type { Project } from "../api/types";
import { count } from "../lib/text";
import { Button } from "../ui/Button";
import { Menu, MenuItem } from "../ui/Menu";
import { openLink } from "./openLink";

/** The project's App Links, each under its agent's name. Several fold into a menu, to fit any width. */
export function HeaderLinks({ project, className }: { project: Project; className?: string }) {
  const { url } = useTarget();
  const links = [...(useStandings(project.id).agents?.values() ?? [])].flatMap((standing) => {
    const { agent = "", links: paths = [] } = ownDeployment(standing) ?? {};
    return paths.map((path, index) => ({ name: index ? `${agent} (${index + 1})` : agent, url: url + path }));
  });
  const [only] = links;
  if (!only) return null;
  const look = { variant: "ghost", size: "small", icon: ExternalLink, className } as const;
  if (links.length === 1) {
    return (
      <Button
        {...look}
        aria-label={`Open the App Link of ${only.name}`}
        tooltip="Open its App Link"
        onClick={() => openLink(only.url)}
      >
        <span className="truncate">{only.name}</span>
      </Button>
    );
  }
  return (
    <Menu
      trigger={
        <Button {...look}>
          {count(links.length, "App Link")}
          <ChevronDown size={12} aria-hidden />
        </Button>
      }
    >
      {links.map((link) => (
        <MenuItem key={link.url} icon={ExternalLink} onSelect={() => openLink(link.url)}>
          {link.name}
        </MenuItem>
      ))}
    </Menu>
  );
}
