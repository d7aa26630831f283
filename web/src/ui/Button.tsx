import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { classes } from "../lib/classes";
import styles from "./Button.module.css";
import { Spinner } from "./Spinner";
import { Tooltip } from "./Tooltip";

export interface ButtonProps extends Omit<ComponentProps<"button">, "disabled"> {
  variant?: "primary" | "secondary" | "ghost" | "danger";
  size?: "normal" | "small";
  icon?: LucideIcon;
  /** Disables the button and says why. It stays focusable, so that the reason can be read. */
  disabledReason?: string | null | false;
  busy?: boolean;
  tooltip?: ReactNode;
}

export function Button({
  variant = "secondary",
  size = "normal",
  icon: Icon,
  disabledReason,
  busy,
  tooltip,
  className,
  onClick,
  children,
  ...rest
}: ButtonProps) {
  const blocked = Boolean(disabledReason || busy);
  return (
    <Tooltip content={disabledReason || tooltip}>
      <button
        type="button"
        {...rest}
        className={classes(styles.button, styles[variant], styles[size], className)}
        aria-disabled={blocked || undefined}
        aria-busy={busy || undefined}
        onClick={blocked ? (event) => event.preventDefault() : onClick}
      >
        {busy ? <Spinner /> : Icon && <Icon size={14} aria-hidden />}
        {children}
      </button>
    </Tooltip>
  );
}

interface IconButtonProps extends Omit<ButtonProps, "children"> {
  icon: LucideIcon;
  label: string;
}

export function IconButton({ label, className, ...rest }: IconButtonProps) {
  return (
    <Button
      variant="ghost"
      aria-label={label}
      tooltip={label}
      className={classes(styles.square, className)}
      {...rest}
    />
  );
}
