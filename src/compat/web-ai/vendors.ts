import { SurfError } from '../../base/errors.ts';
import type { InputOf } from '../../contract/index.ts';
import type { Host } from '../compat-command.ts';
import { usageError, type Question } from './question.ts';

type Choice = Pick<InputOf<'ask'>, 'model' | 'effort'>;
interface Chosen extends Choice {
  vendor: string;
  family?: string;
  research?: string;
}

const GROK_PACK_WARNING = 'grok-context-pack-not-recommended';

const geminiAliases: [RegExp, Choice][] = [
  [/^(gemini-)?fast$/i, { model: 'flash-lite' }],
  [/^gemini-flash$/i, { model: 'flash' }],
  [/^(gemini-pro|(gemini-)?thinking|think)$/i, { model: 'pro' }],
  [/^deep[-_ ]?think$/i, { model: undefined, effort: 'deep-think' }],
];

/** ChatGPT's model and effort. With a family, `--model` is a tier, which surf calls an effort. Pro has none. */
function chatgptChoice({ model, family, effort }: Chosen, host: Host): Choice {
  if (model === 'pro' && effort) host.say('Warning: Pro has no efforts, so --effort chooses nothing.');
  if (effort === 'extended' && model !== 'pro') host.say('Warning: the effort extended is now high.');
  if (model === 'pro') return { model: family, effort: 'pro' };
  if (!family || !model) return { model: family ?? model, effort };
  if (/^think(ing)?$/.test(model)) return { model: family, effort: effort ?? 'medium' };
  if (/^(instant|fast)$/.test(model) && !effort) return { model: family, effort: 'instant' };
  throw usageError('With --family, --model is instant, thinking or pro, and only thinking takes an effort.');
}

export function choiceOf(flags: Chosen, host: Host): Choice {
  const { vendor, model, family, effort } = flags;
  if (vendor === 'chatgpt') return chatgptChoice(flags, host);
  if (family) throw usageError('--family is for ChatGPT: name the model with --model.');
  if (effort && !model) throw usageError(`With --vendor ${vendor}, --effort needs a --model.`);
  const alias = vendor === 'gemini' ? geminiAliases.find(([names]) => names.test(model ?? ''))?.[1] : undefined;
  if (alias?.effort && effort) throw usageError('Deep Think is an effort: leave out --effort.');
  return { model, effort, ...alias };
}

/** How long an answer may take, unless the caller says. */
export function defaultTimeoutMs({ vendor, model, effort, research }: Chosen): number {
  if (vendor === 'chatgpt' && [model, effort].includes('pro')) return 5_400_000;
  if (research ?? (vendor === 'grok' && model === 'heavy')) return 3_600_000;
  return vendor === 'grok' ? 600_000 : 1_200_000;
}

export function assertGrokTakes({ vendor, context_transform }: Question): void {
  if (vendor === 'grok' && context_transform === 'repomix')
    throw usageError('Grok takes no Repomix context.', 'grok.context-pack-not-allowed');
}

const packsForGrok = ({ vendor, context_from_files, context_file, context_transport }: Question): boolean =>
  vendor === 'grok' && (!!context_from_files?.length || !!context_file || context_transport === 'upload');

export const packWarnings = (flags: Question): string[] => (packsForGrok(flags) ? [GROK_PACK_WARNING] : []);

/** Grok gets a context package only on request. */
export function assertTakesPack(flags: Question): void {
  assertGrokTakes(flags);
  if (!packsForGrok(flags) || flags.allow_grok_context_pack) return;
  throw new SurfError('bad_usage', 'A context package is not sent to Grok unasked.', {
    hint: 'Use ChatGPT or Gemini, or add --allow-grok-context-pack.',
    details: { errorCode: 'grok.context-pack-not-allowed' },
  });
}
