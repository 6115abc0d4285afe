import { text } from '../../contract/fields.ts';
import { defineRoundCommand, type CompatCommand } from '../compat-command.ts';
import { chooseGrokSite } from '../grok-site.ts';
import { collectSubmit, queueSubmit, submitFlags } from './submit.ts';

const input = submitFlags
  .omit({ auto_download: true, require_attachment: true, verify_cmd: true, repo: true })
  .extend({ reasoning: text('LABEL', 'The effort; by default, as the account has it').optional() });

/** `webgpt.submit`, at another site. */
const submitTo = (name: string, title: string): CompatCommand =>
  defineRoundCommand({
    name: `${name}.submit`,
    summary: `Send a prompt file to a ${title} tab, and write the answer and its proof to files.`,
    example: `surf ${name}.submit --input REQ.md --output RESP.md --tab-id 837343233 --no-activate`,
    input,
    phases: {
      queue: async (flags, host) =>
        queueSubmit(flags, host, name === 'grok' ? await chooseGrokSite('grok', flags, host) : name),
      collect: collectSubmit,
    },
  });

export const otherSites = [
  submitTo('claude', 'Claude'),
  submitTo('gemini', 'Gemini'),
  submitTo('grok', 'Grok'),
  submitTo('kimi', 'Kimi'),
];
