import type { ReactNode } from 'react';
import { siteNamed, useOverview } from '../engine/overview.ts';

/** Sites as people write them: "ChatGPT, Claude". */
export function SiteTitles({ names }: { names: string[] }): ReactNode {
  const overview = useOverview();
  return names.map((name) => siteNamed(overview, name).title).join(', ');
}
