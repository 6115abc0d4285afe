import type { ContextManifest } from '../contract/rounds/context.ts';

const MAX_NAMED = 10;
const reasons = { binary: 'binary', secret_name: 'a secret', large: 'large, so only its diff is sent' };

function pathList(title: string, paths: string[]): string | false {
  const more = paths.length > MAX_NAMED ? `, and ${paths.length - MAX_NAMED} more` : '';
  return paths.length > 0 && `${title}: ${paths.slice(0, MAX_NAMED).join(', ')}${more}`;
}

/** A few lines that tell the user what was packed. */
export function contextSummary(manifest: ContextManifest): string {
  const { files, tokens, attachment, transform, skipped = [], change, piped_bytes, page, urls = [] } = manifest;
  const sensitive = files.filter((file) => file.sensitive).map(({ path }) => path);
  const parts = [
    `${files.length} ${files.length === 1 ? 'source' : 'sources'}${transform === 'repomix' ? ' through Repomix' : ''}`,
    `about ${tokens} tokens`,
    attachment ? `attached as ${attachment}` : 'inline',
  ];
  return [
    `Context: ${parts.join(', ')}.`,
    change && pathList(`Change (${change.title})`, change.paths),
    piped_bytes && `Piped in: ${piped_bytes} bytes`,
    ...[page ?? [], urls].flat().map(({ title, url }) => `Page: ${title} (${url})`),
    pathList('Sensitive', sensitive),
    pathList(
      'Passed over',
      skipped.map(({ path, reason }) => `${path} (${reasons[reason]})`),
    ),
  ]
    .filter(Boolean)
    .join('\n');
}
