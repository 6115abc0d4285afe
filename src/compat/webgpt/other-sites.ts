import { text } from '../../contract/define.ts';
import { grokAt } from '../grok.ts';
import { awaitsRound, defineCompatCommand, type CompatCommand } from '../compat-command.ts';
import { reportConclusion } from './conclusion.ts';
import { runSubmit, submitFlags } from './submit.ts';

const input = submitFlags
  .omit({ auto_download: true, require_attachment: true, verify_cmd: true, repo: true })
  .extend({ reasoning: text('LABEL', 'The effort; by default, as the account has it').optional() });

/** `webgpt.submit`, at another site. */
const submitTo = (name: string, title: string): CompatCommand =>
  defineCompatCommand({
    name: `${name}.submit`,
    summary: `Send a prompt file to a ${title} tab, and write the answer and its proof to files.`,
    example: `surf ${name}.submit --input REQ.md --output RESP.md --tab-id 837343233 --no-activate`,
    ...awaitsRound,
    input,
    async run(flags, host) {
      const provider = name === 'grok' ? await grokAt('grok', flags, host) : name;
      return reportConclusion(await runSubmit(flags, host, provider), host);
    },
  });

export const otherSites = [
  submitTo('claude', 'Claude'),
  submitTo('gemini', 'Gemini'),
  submitTo('grok', 'Grok'),
  submitTo('kimi', 'Kimi'),
];
