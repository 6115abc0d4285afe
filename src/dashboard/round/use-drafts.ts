import { useEffect, useState } from 'react';
import { isPanelId } from '../../contract/ids.ts';
import { follow } from '../engine/stream.ts';

/** The growing answers of a round or a panel, by round. They share one stream, since a browser has only six connections. */
export function useDrafts(id: string | undefined): Record<string, string> {
  const [drafts, setDrafts] = useState({});
  useEffect(() => {
    if (id === undefined) return undefined;
    const input = { id, wait: true, patient: true };
    return isPanelId(id)
      ? follow('panel.result', input, { update: (panel) => setDrafts(panel.drafts) })
      : follow('result', input, { update: ({ draft }) => draft && setDrafts({ [id]: draft }) });
  }, [id]);
  return drafts;
}
