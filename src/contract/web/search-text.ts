import { fields, indented, oneLine, paragraphs, table } from '../text.ts';
import type { BrowsePlan, Enrichment, Plan, Results, Search, Verification } from './search-views.ts';

const PASSAGE_CHARS = 300;

export const planText = ({ constraints, atomicQueries, sourceHints }: Plan): string =>
  paragraphs(
    table([['ID', 'CONSTRAINT', 'TAGS'], ...constraints.map(({ id, text, tags }) => [id, text, tags.join(', ')])]),
    table([['PURPOSE', 'QUERY'], ...atomicQueries.map(({ purpose, query }) => [purpose, query])]),
    sourceHints.length > 0 && `Sources: ${sourceHints.join(', ')}`,
  );

export const resultsText = ({ results, dropped }: Results): string =>
  paragraphs(
    table(results.map(({ rank, url, title }) => [String(rank), url, title])) || 'No results.',
    dropped.map(({ rank, reason }) => `Row ${rank} was dropped: ${reason}`).join('\n'),
  );

function ledgerText({ candidates, ledger }: Search['enrichment']): string {
  const constraints = ledger.constraints.map(({ id, text, status, evidence }) =>
    [
      `${id} ${status}: ${oneLine(text)}`,
      ...evidence.map(({ url, weak, passage }) =>
        indented(`${url}${weak ? ' (weak)' : ''}\n  ${oneLine(passage).slice(0, PASSAGE_CHARS)}`),
      ),
    ].join('\n'),
  );
  const pages = candidates.map(({ rank, url, title, fetch }) => [
    String(rank),
    fetch.errorCode ?? fetch.verdict,
    url,
    fetch.title || title,
  ]);
  return paragraphs(...constraints, table(pages) || 'There were no results to fetch.');
}

const actionsText = (actions: BrowsePlan['actions'] = []): string =>
  actions
    .map(({ rank, reasons, commands }) => [`# Result ${rank}: ${reasons.join(', ')}`, ...commands].join('\n'))
    .join('\n');

export const enrichmentText = (enrichment: Enrichment): string =>
  paragraphs(`Evidence: ${enrichment.summary.status}`, ledgerText(enrichment));

/** It is a shell script, so anything that is no command is a comment. */
export const browsePlanText = ({ actions, summary }: BrowsePlan): string =>
  actionsText(actions) ||
  (summary.pending.length > 0
    ? '# A browser would read no more of these pages. Search again.'
    : '# Nothing is pending.');

export function searchText(output: Search | Verification): string {
  if ('verdict' in output) {
    const { finalUrl, url, verdict, source, title, warnings, textExcerpt } = output;
    return paragraphs(
      fields({ address: finalUrl ?? url, verdict, source, title }),
      warnings.join('\n'),
      textExcerpt ?? '',
    );
  }
  const { evidenceStatus, enrichment, escalation, deep } = output;
  return paragraphs(
    `Evidence: ${evidenceStatus}`,
    ledgerText(enrichment),
    actionsText(escalation.actions),
    !!deep?.text && `The answer of ${deep.vendor}, which is not itself evidence:\n\n${deep.text}`,
  );
}
