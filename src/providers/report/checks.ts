import { beforeSentinel, withoutSentinelLine } from '../../../machines/round/sentinel.ts';
import type { Check } from '../../contract/views/checks.ts';
import { answerInCopy, answerInTraffic, type PageAnswer } from '../general/choose.ts';
import type { Provider } from '../provider.ts';
import { noParser } from '../wire/reader.ts';
import type { SiteReport } from './file.ts';
import { replayTraffic, type Replay } from './replay.ts';

const MAX_SHOWN_CHARS = 300;

/** What one reader makes of a report. `answer` is undefined if it has none. */
export interface Finding extends Check {
  answer?: string;
}

/** JSON's escapes keep a report's text from acting on a terminal. */
export const quoted = (text: string): string =>
  JSON.stringify(text.slice(0, MAX_SHOWN_CHARS)).replaceAll(/\p{Cc}/gu, '?');

const asPage = (markdown: string): PageAnswer => ({
  readings: [{ markdown, leftOut: [] }],
  isSure: true,
  mayBeThinking: false,
});

const changed = ({ title }: Provider): string =>
  `${title} may have changed its format. Attach the report to a bug report.`;

function sendFinding(provider: Provider, { sends }: Replay): Finding {
  const { outgoing } = sends.known ?? {};
  if (outgoing)
    return {
      name: 'send',
      ok: true,
      detail: `Recognised, ${outgoing.via === 'http' ? `at ${quoted(outgoing.url)}` : 'on a socket'}.`,
    };
  const hasLeft = sends.requests.length > 0 || sends.wentBySocket;
  const detail = hasLeft
    ? 'No send that the site accepted has a known format.'
    : 'The traffic does not show the prompt leaving.';
  return { name: 'send', ok: false, detail, fix: changed(provider) };
}

function streamFinding(provider: Provider, sentinel: string, { reading }: Replay): Finding {
  const { status, model } = reading;
  const source = provider.cleanAnswer(reading.text);
  const closed = beforeSentinel(source, sentinel);
  if (status !== 'finished' && (status !== 'closed' || closed === null))
    return {
      name: 'stream',
      ok: false,
      detail: `It gives no whole answer: the reply is ${status}.`,
      fix: changed(provider),
    };
  const answer = closed ?? withoutSentinelLine(source, sentinel);
  return {
    name: 'stream',
    ok: true,
    detail: `Finished${model ? `, by ${quoted(model)}` : ''}: ${quoted(answer)}`,
    answer,
  };
}

/** The general witness only offers texts, and needs another reading to choose by. */
function generalFinding(provider: Provider, sentinel: string, { general }: Replay, shown: string | undefined): Finding {
  const answer =
    shown === undefined ? undefined : answerInTraffic(general, asPage(shown), provider.cleanAnswer, sentinel).text;
  const none = general.hasCandidates
    ? 'A text ends in the sentinel, but no other reading confirms it.'
    : 'No text ends in the sentinel.';
  return { name: 'general witness', ok: true, detail: answer === undefined ? none : quoted(answer), answer };
}

function roundFinding({ answer, capture, error }: SiteReport['round']): Finding {
  if (answer === null)
    return { name: 'round', ok: true, detail: `When recorded, it had no answer: ${quoted(error ?? 'unfinished')}` };
  return {
    name: 'round',
    ok: true,
    detail: `When recorded, it gave, by ${quoted(capture ?? '')}: ${quoted(answer)}`,
    answer,
  };
}

/** A page shows less than the source has, so two texts agree if they would be drawn with the same words. */
function agreement(findings: Finding[], sentinel: string): Check {
  const [first, ...others] = findings.filter(({ answer }) => answer !== undefined);
  const fix = 'Attach the report to a bug report.';
  if (!first || (first.name === 'round' && others.length === 0))
    return { name: 'agreement', ok: false, detail: 'No reader gives an answer.', fix };
  const agrees = ({ answer }: Finding): boolean =>
    answer === first.answer || answerInCopy(`${first.answer}\n\n${sentinel}`, asPage(answer!), sentinel) !== undefined;
  const namesOf = (some: Finding[]): string => some.map(({ name }) => name).join(', ');
  const differing = others.filter((other) => !agrees(other));
  if (differing.length > 0)
    return { name: 'agreement', ok: false, detail: `${first.name} differs from: ${namesOf(differing)}.`, fix };
  return {
    name: 'agreement',
    ok: true,
    detail:
      others.length > 0 ? `These agree: ${namesOf([first, ...others])}.` : `Only one gives an answer: ${first.name}.`,
  };
}

/** What each of today's readers makes of a report, and whether they agree. `page` is given where a browser has read it. */
export function replayChecks(provider: Provider, { sentinel, traffic, round }: SiteReport, page?: Finding): Check[] {
  const replay = replayTraffic(provider, sentinel, traffic);
  const hasParser = provider.wire.parseReply !== noParser;
  const own = hasParser ? [sendFinding(provider, replay), streamFinding(provider, sentinel, replay)] : [];
  const shown = page?.answer ?? round.answer ?? own[1]?.answer;
  const findings = [
    ...own,
    generalFinding(provider, sentinel, replay, shown),
    ...(page ? [page] : []),
    roundFinding(round),
  ];
  return [...findings.map(({ name, ok, detail, fix }) => ({ name, ok, detail, fix })), agreement(findings, sentinel)];
}
