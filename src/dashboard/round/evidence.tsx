import { useEffect, useState, type ReactNode } from 'react';
import type { OutputOf } from '../../contract/index.ts';
import { call } from '../engine/api.ts';
import { Card } from '../ui/card.tsx';

/** A round's screenshot and page text. They are fetched once, since they are large and saved before the round stops. */
export function Evidence({ id }: { id: string }): ReactNode {
  const [data, setData] = useState<OutputOf<'evidence'>>();
  useEffect(() => void call('evidence', { id }).then(({ output }) => setData(output)), [id]);
  if (!data?.screenshot_png_base64 && !data?.page_text) return null;
  return (
    <Card title="Evidence" className="evidence" aside="What the page showed, redacted">
      {data.screenshot_png_base64 && (
        <img src={`data:image/png;base64,${data.screenshot_png_base64}`} alt="The page when the round stopped" />
      )}
      {data.page_text && (
        <details open={!data.screenshot_png_base64}>
          <summary>The page’s text</summary>
          <pre className="verbatim" tabIndex={0}>
            {data.page_text}
          </pre>
        </details>
      )}
    </Card>
  );
}
