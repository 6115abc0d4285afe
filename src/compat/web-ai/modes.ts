import { z } from 'zod';
import { SurfError } from '../../base/errors.ts';
import type { InputOf } from '../../contract/index.ts';
import { auditFields, modeFields } from '../../contract/rounds/modes.ts';
import { auditSources } from '../../contract/rounds/source-audit.ts';
import { usageError } from './question.ts';

const { output_image, follow_up, research, web_search } = modeFields;

export const auditFlags = z.object(auditFields);
export const modeFlags = auditFlags.extend({
  output_image,
  follow_up,
  research,
  web_search,
  archive: z
    .enum(['never', 'auto', 'always'])
    .meta({ value: 'WHEN', description: 'always archives the conversation, unless it is temporary' })
    .optional(),
});

/** The mode flags as `ask` takes them. `web-ai` names a temporary chat by its address, and never archives one. */
export function modeInputOf(flags: z.output<typeof modeFlags> & { url?: string }): InputOf<'ask'> {
  const { archive, ...same } = modeFlags.parse(flags);
  const isTemporary = URL.parse(flags.url ?? '')?.href === 'https://chatgpt.com/?temporary-chat=true';
  return isTemporary ? { ...same, temporary: true } : { ...same, archive: archive === 'always' };
}

/** The source audit, for an answer that was asked for without one. */
export function auditorFor(flags: z.output<typeof auditFlags>): (answer: string) => void {
  const { require_source_audit, source_audit_ratio: ratio, source_audit_scope: scope, source_audit_date: date } = flags;
  if (!require_source_audit && (ratio ?? scope ?? date) !== undefined)
    throw usageError('The --source-audit flags go with --require-source-audit.');
  return (answer) => {
    const flaw = require_source_audit && auditSources(answer, { ratio: ratio ?? 1, scope, date }).flaw;
    if (flaw)
      throw new SurfError('source_audit_failed', flaw, {
        hint: 'Ask for the sources with: surf web-ai query --session ID',
      });
  };
}
