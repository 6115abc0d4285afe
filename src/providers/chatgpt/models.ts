import type { Choice } from '../../../machines/round/record.ts';
import { effortForLabel, normalizeLabel } from '../../browser/injected/chat/effort-labels.ts';
import { badChoice, checkedChoice } from '../models.ts';
import type { Models } from '../provider.ts';
import type { Served } from '../wire/types.ts';

/** The efforts from least to most, each with its labels in the languages that we know, and the other tools' names for it. */
export const efforts = {
  instant: ['fast', 'Sofort', '最速', '极速', '即时', '즉시', 'Instantânea'],
  medium: ['light', 'standard', 'Mittel', '中程度', '中', '중간', 'Média'],
  high: ['extended', 'Hoch', '高い', '高', '높음', 'Alta'],
  xhigh: ['Extra High', 'heavy', 'Sehr hoch', '非常に高い', '极高', '極高', '매우 높음'],
  pro: ['Pro Extended', 'Extended Pro', 'Pro Standard'],
};

/** Names that other tools take for a model, although they only say how hard it thinks. */
const tiers: Record<string, string> = { instant: 'instant', fast: 'instant', gpt53: 'instant', pro: 'pro' };
const THINKING = /^think(ing)?$/;
const LATEST = /^(latest|最新|최신)$/;
const sentEfforts: Record<string, string> = { standard: 'medium', extended: 'high' };

const effortIn = (label: string): string | null => effortForLabel(efforts, label);

/** `GPT-5.6 Sol`, `gpt-5-6-sol` and `5.6 sol` have the same words. */
function wordsOf(name: string): string[] {
  const plain = name.toLowerCase().replace(/^\s*(chat)?gpt/, '');
  const words = plain.replace(/(?<=\d)-(?=\d)/, '.').match(/\d+(?:\.\d+)*o?|\p{L}[\p{L}\p{N}]*/gu) ?? [];
  return words.map((word) => word.replace(LATEST, 'latest'));
}

const versionIn = (name: string | null): string | undefined =>
  wordsOf(name ?? '')
    .find((word) => /^o?\d/.test(word))
    ?.replace(/\.0$/, '');

function choiceOf(asked: Choice): Choice {
  const { model, effort } = checkedChoice('chatgpt', efforts, asked, wordsOf);
  if (model === null) return { model, effort };
  const name = normalizeLabel(model);
  const thinks = THINKING.test(name);
  const tier = Object.hasOwn(tiers, name) ? tiers[name] : undefined;
  if (!thinks && !tier) return { model, effort };
  // Pro once had efforts of its own.
  const isLegacyPro = tier === 'pro' && /^(standard|extended)$/i.test(asked.effort ?? '');
  if (effort && !isLegacyPro && (thinks ? effort === 'instant' || effort === 'pro' : effort !== tier))
    throw badChoice(
      'chatgpt',
      `--model ${model} is an effort itself, and does not go with the effort ${asked.effort}.`,
    );
  return { model: null, effort: tier ?? effort ?? 'medium' };
}

function match(name: string, labels: string[]): ReturnType<Models['match']> {
  const wanted = wordsOf(name);
  const exactly = (words: string[]): string[] => labels.filter((label) => wordsOf(label).join() === words.join());
  const having = labels.filter((label) => wanted.every((word) => wordsOf(label).includes(word)));
  const isUnaskedPro = (label: string): boolean => wordsOf(label).includes('pro') && !wanted.includes('pro');
  if (exactly(wanted).length > 0) return { labels: exactly(wanted) };
  if (having.length > 0) return { labels: having.every(isUnaskedPro) ? [] : having };
  if (!/^6(,astra)?$/.test(wanted.join())) return { labels: [] };
  // GPT-6 has been listed by its number, and before that only as Latest.
  return exactly(['6']).length > 0 ? { labels: exactly(['6']) } : { labels: exactly(['latest']), version: '6' };
}

/** Whether the served model plainly differs from the choice. Instant may be routed to a thinking model. */
function contradicts({ model, effort }: Choice, served: Served): boolean {
  const [wanted, got] = [versionIn(model), versionIn(served.model)];
  if (!got) return false;
  if (wanted && wanted !== got) return true;
  const words = wordsOf(served.model!);
  if (words.includes('mini') && !wordsOf(model ?? '').includes('mini')) return true;
  if (effort === null) return false;
  if (words.includes('pro') !== (effort === 'pro')) return true;
  if (effort === 'pro' || effort === 'instant') return false;
  const isInstant = /^\d/.test(got) && words.every((word) => /^\d|^instant$/.test(word));
  return isInstant || (sentEfforts[served.effort ?? ''] ?? effort) !== effort;
}

export const models: Models = {
  scarceEffort: 'pro',
  choiceOf,
  effortIn,
  versionIn,
  match,
  contradicts,
};
