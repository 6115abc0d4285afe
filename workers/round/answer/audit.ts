import { parse } from 'node:path';
import type { Problem } from '../../../machines/round/problems.ts';
import type { StoredFile } from '../../../machines/round/stored-files.ts';
import { filesWithoutCard } from '../../../src/browser/injected/chat/file-cards.ts';
import { NOTHING, type NamedFile } from '../../../src/browser/injected/chat/types.ts';
import type { SentFile } from '../../../src/providers/wire/types.ts';
import { archiveIfAsked } from './archive.ts';
import { limitOn, nameOf } from '../sending/model-choice.ts';
import { pollTab, waitForSnapshot, type Outcome, type EffectContext } from '../effect-context.ts';
import { toNamedFile } from '../opening/upload.ts';

/** A page may shorten a long name, and number one that it has seen before. */
const SHOWN_CHARS = 16;

const stemOf = (name: string): string => parse(name).name.slice(0, SHOWN_CHARS);

/** The files that the send does not list. Sizes must match too, except for images, which a site may shrink. */
function absentFromRequest(files: StoredFile[], sent: SentFile[]): StoredFile[] {
  const unclaimed = [...sent];
  return files.filter((file) => {
    const index = unclaimed.findIndex(
      ({ name, bytes }) =>
        name.startsWith(stemOf(file.name)) && (toNamedFile(file).isImage || (bytes ?? file.bytes) === file.bytes),
    );
    return index < 0 || void unclaimed.splice(index, 1);
  });
}

async function missingFiles(context: EffectContext): Promise<Problem | null> {
  const { round, network, tab } = context;
  const files = [...round.carried, ...round.request.attachments];
  if (files.length === 0) return null;
  const sent = network.sentMessage?.files;
  let absent: Pick<NamedFile, 'name'>[] = sent?.length ? absentFromRequest(files, sent) : files;
  // A request that lists no file may have a form that we do not know. The cards come some time after the message.
  if (!sent?.length) {
    await pollTab(context, context.pageMs / 2, async () => {
      const cards = await tab.script('lookAtCards');
      absent = filesWithoutCard(files.map(toNamedFile), cards ?? []);
      return absent.length === 0 || undefined;
    });
  }
  if (absent.length === 0) return null;
  const names = absent.map(({ name }) => name).join(', ');
  return { code: 'attachment_not_proven', message: `The prompt was sent, but its message does not show: ${names}.` };
}

function wrongModel({ round, network, provider }: EffectContext): Problem | null {
  const { choice } = round.request;
  if (!choice.model && !choice.effort) return null;
  const { contradicts, versionIn } = provider.models;
  const requested = network.sentMessage?.served;
  const { selection } = round;
  // An entry such as Latest has no version of its own, but the picker's button or the request may name one.
  const model = [selection?.model, choice.model, selection?.label, requested?.model].find((name) =>
    versionIn(name ?? null),
  );
  const chosen = { model: model ?? null, effort: choice.effort };
  const witnesses = {
    'the page asked for': requested,
    'the answer is from': { model: round.model ?? network.reading.model, effort: null },
  };
  const [says, served] = Object.entries(witnesses).find(([, one]) => one && contradicts(chosen, one)) ?? [];
  if (!served) return null;
  const message = `The picker showed ${nameOf(selection ?? choice)}, and the prompt was sent, but ${says} ${nameOf(served)}.`;
  return { code: 'model_verification_failed', message };
}

/** Checks that research ran, on a site that shows the report as a card. Without one, the answer is at most a summary. */
async function missingReport(context: EffectContext): Promise<Problem | null> {
  const { round, provider, pageMs } = context;
  const isDue = round.request.modes?.tools?.includes('research') && !provider.products.research;
  if (!isDue || provider.page.modes.widget === NOTHING) return null;
  // The stream ends before the page has drawn the card.
  if ((await waitForSnapshot(context, pageMs / 10, ({ turn }) => turn?.hasWidget)).turn?.hasWidget) return null;
  return { code: 'mode_not_run', message: 'The site answered, but shows no research report.' };
}

/** Checks for a notice that the chosen model is used up. This answer may then have come from another model. */
async function limitedModel(context: EffectContext): Promise<Problem | null> {
  const { selection, request } = context.round;
  const limit = (request.choice.model ?? request.choice.effort) && (await limitOn(context, selection));
  const message = `The prompt was sent, but another model may have answered. ${context.provider.title} says: ${limit}`;
  return limit ? { code: 'model_verification_failed', message } : null;
}

const auditProblemOf = async (context: EffectContext): Promise<Problem | null> =>
  wrongModel(context) ?? (await limitedModel(context)) ?? (await missingFiles(context)) ?? missingReport(context);

/** Fails an answer that came from another model, or whose message lacked its files. Its text is kept as partial. */
async function audit(context: EffectContext, outcome: Outcome): Promise<Outcome> {
  // A continuation or a repair sees only its own message, and a block may yet be taken, so this one is checked now.
  const isCutOff = outcome.type === 'blocked' && outcome.problem.code === 'answer_cut_off';
  const lacksValue = outcome.type === 'blocked' && ['schema_mismatch', 'extract_failed'].includes(outcome.problem.code);
  if (lacksValue || (isCutOff && context.round.request.modes?.continuations))
    return { ...outcome, problem: (await auditProblemOf(context)) ?? outcome.problem };
  if (outcome.type !== 'answer.captured') return outcome;
  const problem = await auditProblemOf(context);
  if (problem) return { type: 'blocked', problem, partial: { ...outcome.answer, proof: null }, text: outcome.text };
  const { round, network } = context;
  const { model, effort } = round.request.choice;
  if (!(model ?? effort) || round.model || network.sentMessage?.served.model) return outcome;
  const warning = 'The picker showed the model that was asked for, but neither the request nor the answer named one.';
  return { ...outcome, warnings: [...(outcome.warnings ?? []), warning] };
}

export const audited =
  <Rest extends unknown[]>(perform: (context: EffectContext, ...rest: Rest) => Promise<Outcome>) =>
  async (context: EffectContext, ...rest: Rest): Promise<Outcome> =>
    archiveIfAsked(context, await audit(context, await perform(context, ...rest)));
