import { segmentsOf } from '../../base/segmenter.ts';
import type { Audit } from '../../../machines/round/modes.ts';
import { sentencesIn } from '../../base/sentences.ts';

const SOURCE = /https?:\/\/\S/;
const ABSENCE =
  /\b(no|not|never|nothing|none|n[’']t)\b[^.]{0,80}\b(found|find|located|reported|announced|published|documented)\b|\bno (evidence|record|sign)\b/i;
/** The fewest words of a claim: a shorter sentence is a label. Scripts without spaces are counted by their letters. */
const LEAST_WORDS = 4;

export interface AuditFindings {
  claims: number;
  unsourced: string[];
  /** Why the text fails, or null. */
  flaw: string | null;
}

/** Whether a sentence states something, and is no label or question. */
export function isClaim(sentence: string): boolean {
  const prose = sentence.slice(0, 10_000).replaceAll(/\[[^[\]]*\]\([^)]{0,2000}\)|https?:\S+/g, ' link ');
  const count = [...segmentsOf(prose.slice(0, 200), 'word')].filter(({ isWordLike }) => isWordLike).length;
  return count >= LEAST_WORDS && !/[?:？：][*_]*$/.test(sentence);
}

/** The claims: each sentence, list item or table row that states something. Headings and code are left out. */
function claimsIn(markdown: string): string[] {
  const lines = markdown.replaceAll(/^ *(```|~~~)[^]*?(^ *\1|$(?![^]))/gm, '').split('\n');
  const isTableHead = (index: number): boolean => /^ *\|[ :|-]+$/.test(lines[index + 1] ?? '');
  return lines
    .filter((line, index) => line !== '' && !/^ *#/.test(line) && !isTableHead(index))
    .flatMap((line) => (/^ *\|/.test(line) ? line : sentencesIn(line.replace(/^ *(\d+\.|[-*+>]) /, ''))))
    .map((sentence) => sentence.trim())
    .filter(isClaim);
}

/** Checks that claims have a link beside them. It cannot tell whether the link supports the claim. */
export function auditSources(markdown: string, { ratio, scope, date }: Audit): AuditFindings {
  const claims = claimsIn(markdown);
  const absences = claims.filter((claim) => ABSENCE.test(claim));
  const isScoped = !!scope && !!date;
  const unsourced = claims.filter((claim) => !SOURCE.test(claim) && !(isScoped && ABSENCE.test(claim)));
  const quote = (claim: string | undefined): string => `"${claim?.slice(0, 160).toWellFormed()}"`;
  let flaw: string | null = null;
  if (absences.length > 0 && !isScoped)
    flaw = `A claim that nothing was found needs --source-audit-scope and --source-audit-date: ${quote(absences[0])}`;
  else if (claims.length > 0 && (claims.length - unsourced.length) / claims.length < ratio)
    flaw = `${unsourced.length} of ${claims.length} claims have no source, such as ${quote(unsourced[0])}`;
  return { claims: claims.length, unsourced, flaw };
}
