import './button.css';
import { Check, Copy, type LucideIcon } from 'lucide-react';
import { type ComponentProps, type ReactNode, useEffect, useState } from 'react';
import { reportError } from '../store/toasts';

interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'default' | 'primary' | 'danger' | 'quiet';
  icon?: LucideIcon;
}

export function Button({ variant = 'default', icon: Icon, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button type="button" className="button" data-variant={variant} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: LucideIcon; label: string }): ReactNode {
  return <Button variant="quiet" className="button button-icon" aria-label={label} title={label} {...rest} />;
}

const COPIED_MS = 1500;

interface CopyButtonProps {
  text: string;
  label: string;
  iconOnly?: boolean;
}

export function CopyButton({ text, label, iconOnly }: CopyButtonProps): ReactNode {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), COPIED_MS);
    return () => clearTimeout(timer);
  }, [copied]);

  const props = {
    icon: copied ? Check : Copy,
    onClick: () => navigator.clipboard.writeText(text).then(() => setCopied(true), reportError),
  };
  return (
    <>
      {iconOnly ? <IconButton label={label} {...props} /> : <Button {...props}>{label}</Button>}
      {copied && <output className="visually-hidden">Copied</output>}
    </>
  );
}
