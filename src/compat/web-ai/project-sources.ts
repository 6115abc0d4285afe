import { basename } from 'node:path';
import { z } from 'zod';
import { scanAttachments } from '../../client/prepare.ts';
import { duration, inputFiles, text } from '../../contract/fields.ts';
import { defineCompatCommand, delegate, report, roundTraits } from '../compat-command.ts';
import { usageError } from './question.ts';
import { throwIfFailed } from './session.ts';

export const projectSources = defineCompatCommand({
  name: 'web-ai project-sources',
  summary: "List a project's sources, or add to them.",
  example: 'surf web-ai project-sources list --chatgpt-url https://chatgpt.com/g/project_123 --json',
  ...roundTraits.once,
  positionals: ['action'],
  input: z.strictObject({
    action: z.enum(['list', 'add']).describe('list or add'),
    chatgpt_url: text('URL', "The project's address"),
    file: inputFiles('Add this file').optional(),
    dry_run: text('summary', 'Check the address and the files, and change nothing').optional(),
    timeout: duration('Stop waiting after this long').optional(),
  }),
  async run({ action, chatgpt_url: url, file = [], dry_run, timeout }, host) {
    if ((action === 'add') !== file.length > 0) throw usageError('add takes --file, and list does not.');
    await scanAttachments({ file }, host, 'To add it all the same: surf sources URL --file FILE --allow-sensitive');
    if (dry_run) return delegate('sources', { url, file, dry_run: true });
    const { id } = await host.client.call('sources', { url, file }, { signal: host.signal });
    const round = await host.wait({ id, wait: true, timeout });
    throwIfFailed(id, round);
    const { response = '', warnings = [] } = round;
    const uploads = file
      .map((path) => basename(path))
      .map((name) => ({ name, uploaded: !warnings.some((one) => one.includes(` ${name} `)) }));
    const sources = response.split('\n').flatMap((name) => (name ? [{ name }] : []));
    for (const warning of warnings) host.say(`Warning: ${warning}`);
    return report({ ok: true, status: action, projectUrl: url, sources, uploads, warnings }, response);
  },
});
