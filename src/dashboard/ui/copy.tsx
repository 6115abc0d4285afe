import { useState, type ReactNode } from 'react';
import { Icon } from './icon.tsx';

export function CopyButton({ text, what }: { text: string; what: string }): ReactNode {
  const [copied, setCopied] = useState<string>();
  return (
    <button
      type="button"
      className="plain"
      aria-label={`Copy ${what}`}
      title={`Copy ${what}`}
      onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(text))}
      onBlur={() => setCopied(undefined)}
    >
      <Icon name={copied === text ? 'check' : 'copy'} />
    </button>
  );
}

export function CommandLine({ line }: { line: string }): ReactNode {
  return (
    <div className="command">
      <code>{line}</code>
      <CopyButton text={line} what="the command" />
    </div>
  );
}
