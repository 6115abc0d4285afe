import { z } from 'zod';
import { SurfError } from '../../base/errors.ts';
import { duration, ignored, inputFile, outputPath, toggle } from '../../contract/fields.ts';
import { commands, type InputOf } from '../../contract/index.ts';
import { awaitsRound, defineCompatCommand, delegate, type CompatCommand, type Host } from '../compat-command.ts';
import { chooseGrokSite } from '../grok-site.ts';
import { withValidation } from './grok-validate.ts';

type Asked = InputOf<'ask'>;

export const lock = ignored(z.boolean().default(true), 'a round holds only its own tab');
const activate = ignored(z.boolean().default(true), 'focus is never taken');

const shared = commands.ask.input.omit({ provider: true, quorum: true, judge: true });

/** `ask` at one site, with all of its flags. `translate` turns surf-cli's own flags into those. */
function site<Own extends z.ZodRawShape>(
  name: string,
  title: string,
  example: string,
  own: Own = {} as Own,
  translate: (given: Asked & z.output<z.ZodObject<Own>>, host: Host) => Asked | Promise<Asked> = (given) => given,
): CompatCommand {
  return defineCompatCommand({
    name,
    summary: `Put a prompt to ${title} and print the answer.`,
    example: `surf ${name} ${example}`,
    ...awaitsRound,
    positionals: ['prompt'],
    input: z.strictObject({ ...shared.shape, ...(own as z.ZodRawShape), lock, activate }),
    run: async ({ lock: _lock, activate: _activate, ...given }, host) =>
      delegate('ask', { provider: name, ...(await translate(given as never, host)) }),
  });
}

const gemini = site(
  'gemini',
  'Gemini',
  '"a robot surfing" --generate-image robot.png',
  {
    generate_image: outputPath('Have an image made, and write it here').optional(),
    edit_image: inputFile('Have this image changed; --output names the result').optional(),
  },
  ({ generate_image, edit_image, ...given }) => {
    // A named conversation keeps its model.
    const model = given.model ?? ((given.url ?? given.tab_id ?? given.tab_url ?? given.project) ? undefined : 'pro');
    const asked = { ...given, model, output_image: generate_image ?? given.output_image };
    if (!edit_image) return asked;
    const [output_image, output] = asked.output_image ? [asked.output_image, given.output] : [given.output];
    if (!output_image)
      throw new SurfError('bad_usage', '--edit-image needs a file for its result.', { hint: 'Add: --output FILE' });
    return { ...asked, file: [edit_image, ...(given.file ?? [])], output_image, output };
  },
);

const grok = site(
  'grok',
  'Grok on x.com',
  '"find viral AI posts" --deep-search',
  { deep_search: toggle('Use DeepSearch') },
  async ({ deep_search, ...given }, host) => ({
    ...given,
    provider: await chooseGrokSite('grok-x', given, host),
    research: deep_search ? 'deep' : given.research,
  }),
);

const perplexity = site(
  'perplexity',
  'Perplexity',
  '"deep dive" --mode research',
  { mode: z.enum(['search', 'research']).default('search').meta({ value: 'MODE', description: 'search or research' }) },
  ({ mode, ...given }) => ({ ...given, research: mode === 'research' ? 'deep' : given.research }),
);

export const sites: CompatCommand[] = [
  site('chatgpt', 'ChatGPT', '"summarize" --with-page'),
  site('claude', 'Claude', '"review this" --file design.md'),
  gemini,
  withValidation(grok),
  site('kimi', 'Kimi', '"critique this paragraph" --with-page'),
  perplexity,
  site('aistudio', 'AI Studio', '"quick answer" --model gemini-3-flash-preview', {
    timeout: duration('Stop waiting after this long; the round goes on').default(300),
  }),
];
