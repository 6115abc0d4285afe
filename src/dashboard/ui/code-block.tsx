import { memo, startTransition, useEffect, useState, type ReactNode } from 'react';
import { withToken } from '../engine/api.ts';
import { CopyButton } from './copy.tsx';
import type { Job, Span } from '../code/main.ts';

/** The longest code that is highlighted. */
const MAX_CODE_CHARS = 30_000;

let worker: Worker | undefined;

/** Highlights code in the worker, which the first block starts. */
function highlight(job: Job): Promise<Span[]> {
  const { port1, port2 } = new MessageChannel();
  (worker ??= new Worker(withToken('/highlight.js'))).postMessage(job, [port2]);
  return new Promise<Span[]>((resolve) => (port1.onmessage = ({ data }) => resolve(data))).finally(() => port1.close());
}

const elementsOf = (spans: Span[]): ReactNode =>
  spans.map((span, position) =>
    typeof span === 'string' ? (
      span
    ) : (
      <span key={position} className={span.className}>
        {elementsOf(span.spans)}
      </span>
    ),
  );

/** A block of code, which is plain until it has been highlighted. While it grows, only its new end is plain. */
export const CodeBlock = memo(function CodeBlock({ code, language }: Job): ReactNode {
  const [last, setLast] = useState<{ code: string; elements: ReactNode }>();
  useEffect(() => {
    if (!language || code.length > MAX_CODE_CHARS) return;
    void highlight({ code, language }).then((spans) =>
      startTransition(() => setLast({ code, elements: elementsOf(spans) })),
    );
  }, [code, language]);
  const done = last && code.startsWith(last.code) ? last : undefined;
  return (
    <div className="code-block">
      <div className="spread muted">
        <span className="clipped">{language}</span>
        <CopyButton text={code} what="the code" />
      </div>
      <pre tabIndex={0}>
        {done?.elements}
        {code.slice(done?.code.length)}
      </pre>
    </div>
  );
});
