import { SurfError } from '../../base/errors.ts';
import type { Outline, Page, Query } from '../search-index.ts';
import { outlineOf, type Entry } from '../threads.ts';
import type { Database, Value } from './database.ts';
import { termsIn, type Term } from './words.ts';

/** A shorter word is not taken for the start of a longer one, unless it ends in `*`. */
const SHORTEST_PREFIX = 3;
/** Terms that are in this many rounds are not told apart by how rare they are. */
export const COMMON = 20_000;
/** How many matches are ranked together in a large index, if most rounds have each term. */
const WEIGHTLESS_AT_ONCE = 2000;
/** How many of the best rounds are read for each thread that is wanted, before all of them are. */
const ROUNDS_A_THREAD = 20;
/** How much a match counts in a round's names, title, prompt and answer. */
const SCORE = 'bm25(words, 4, 2, 1, 1)';
const MATCHING = 'words CROSS JOIN rounds ON n = words.rowid WHERE words MATCH ?';

interface Hit {
  n: number;
  id: string;
  thread: number;
}

/** A condition on a row of `rounds`, with the values of its parameters. */
type Condition = [sql: string, ...values: Value[]];

function conditionOf({ criteria, since }: Query, table = 'rounds', n = `${table}.n`): Condition {
  const given = Object.entries(criteria).filter(([, value]) => value !== undefined);
  const sql = [`+${n} >= ?`, ...given.map(([column]) => `+${table}.${column} = ?`)].join(' AND ');
  return [sql, since, ...given.map(([, value]) => value)];
}

/** A query's condition on a match. It reads the match's row in `rounds` only if the query has criteria. */
const matchConditionOf = (query: Query): Condition => conditionOf(query, 'rounds', 'words.rowid');

/** Terms in FTS5's syntax. A token has no quote, so nothing that the user types is taken for an operator. */
const expressionOf = (...terms: Term[]): string =>
  terms
    .map(({ spellings, isPrefix }) => spellings.map((tokens) => `"${tokens.join(' ')}"${isPrefix ? '*' : ''}`))
    .map((phrases) => `(${phrases.join(' OR ')})`)
    .join(' AND ');

/** How many rounds have a term, up to `most`. */
const countOf = (db: Database, term: Term, most: number): number =>
  db.column<number>(
    'SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)',
    expressionOf(term),
    most,
  )[0]!;

/** What a search asks for, as it was typed. */
function typedTerms(search: string): Term[] {
  const terms = termsIn(search);
  if (terms.length === 0)
    throw new SurfError('bad_usage', 'The search has no word in it.', {
      hint: 'To find punctuation, use: surf rounds --text TEXT',
    });
  return terms;
}

/** What a list looks for. A word that no round has is taken for the start of one. */
export function termsFor(db: Database, search: string): Term[] {
  const terms = typedTerms(search);
  const isLongEnough = ({ spellings }: Term): boolean => spellings[0]!.join('').length >= SHORTEST_PREFIX;
  return terms.map((term) => (isLongEnough(term) && countOf(db, term, 1) === 0 ? { ...term, isPrefix: true } : term));
}

/**
 * The rows that are ranked together: all up to `newest`. BM25 gives no weight to a term that most rounds have, so a
 * search for only such terms takes them a part at a time, and `older` is where the next part starts.
 */
function rangeOf(db: Database, terms: Term[], [sql, ...values]: Condition, newest: number) {
  const rounds = db.column<number>('SELECT count(*) FROM rounds')[0]!;
  const most = Math.ceil(rounds / 2);
  const isWeightless = rounds > COMMON && terms.every((term) => countOf(db, term, most) === most);
  const [older] = isWeightless
    ? db.column<number>(
        `SELECT n FROM ${MATCHING} AND words.rowid <= ? AND ${sql} ORDER BY words.rowid DESC LIMIT 1 OFFSET ${WEIGHTLESS_AT_ONCE}`,
        expressionOf(...terms),
        newest,
        ...values,
      )
    : [];
  const condition: Condition = [`words.rowid > ? AND words.rowid <= ? AND ${sql}`, older ?? -1, newest, ...values];
  return { condition, older };
}

/**
 * The best matches, and of equal ones the newest. A `limit` of -1 gives all. SQLite leaves out the left join unless the
 * condition needs it, which saves a third of the time.
 */
const rank = (db: Database, terms: Term[], [sql, ...values]: Condition, limit: number): Hit[] =>
  db.all<Hit>(
    `WITH best AS (
       SELECT words.rowid AS n, ${SCORE} AS score FROM words LEFT JOIN rounds ON rounds.n = words.rowid
       WHERE words MATCH ? AND ${sql} ORDER BY score, words.rowid DESC LIMIT ?)
     SELECT n, id, thread FROM best CROSS JOIN rounds USING (n) ORDER BY score, n DESC`,
    expressionOf(...terms),
    ...values,
    limit,
  );

/** A page of the ranked matches. Its cursor has the newest row that was ranked, and how many have been shown. */
function pageOf(
  db: Database,
  query: Query,
  ranked: (newest: number, end: number) => { hits: Hit[]; older?: number },
): Page<Hit> {
  const [newest = 0, shown = 0] =
    query.cursor?.split('_').map((part) => Number(part) || 0) ??
    db.column<number>('SELECT ifnull(max(n), 0) FROM rounds');
  const end = shown + query.limit;
  const { hits, older } = ranked(newest, end);
  const next = end < hits.length ? `${newest}_${end}` : older === undefined ? null : `${older}_0`;
  return { items: hits.slice(shown, end), next };
}

/** What a command acts on. No word is widened, or a `delete` that is run again would go on to other rounds. */
export const idsMatching = (db: Database, search: string): string[] =>
  db.column(`SELECT id FROM ${MATCHING}`, expressionOf(...typedTerms(search)));

export function searchRounds(db: Database, terms: Term[], query: Query): Page<Hit> {
  return pageOf(db, query, (newest, end) => {
    const { condition, older } = rangeOf(db, terms, matchConditionOf(query), newest);
    return { hits: rank(db, terms, condition, end + 1), older };
  });
}

/** The threads that have each term in one round or another, newest first, each at a round that has the rarest. */
function threadsWithAll(db: Database, terms: Term[], [sql, ...values]: Condition): Hit[] {
  const counts = new Map(terms.map((term) => [term, countOf(db, term, COMMON)]));
  const [rarest, ...others] = terms.toSorted((one, other) => counts.get(one)! - counts.get(other)!);
  let hits = db.all<Hit>(
    `SELECT n, id, thread FROM ${MATCHING} AND ${sql}
     AND EXISTS (SELECT 1 FROM rounds AS other WHERE other.thread = rounds.thread AND other.n != rounds.n)`,
    expressionOf(rarest!),
    ...values,
  );
  for (const term of others) {
    if (hits.length === 0) break;
    const threads = db.column<number>(
      `SELECT thread FROM ${MATCHING}
       AND +words.rowid IN (SELECT n FROM rounds WHERE thread IN (SELECT value FROM json_each(?)))`,
      expressionOf(term),
      JSON.stringify(hits.map(({ thread }) => thread)),
    );
    const kept = new Set(threads);
    hits = hits.filter(({ thread }) => kept.has(thread));
  }
  return hits.toReversed();
}

/** Threads by their best round. Those whose rounds have the terms only between them come last. */
export function searchThreads(db: Database, terms: Term[], query: Query): Page<Hit> {
  const [sql, ...values] = matchConditionOf(query);
  const isInThread = '+words.rowid NOT IN (SELECT n FROM rounds WHERE thread IS NULL)';
  const condition: Condition = [`${sql} AND ${isInThread}`, ...values];
  return pageOf(db, query, (newest, end) => {
    const { condition: inRange, older } = rangeOf(db, terms, condition, newest);
    const newer = `SELECT thread FROM ${MATCHING} AND words.rowid > ? AND ${sql}`;
    const shown = new Set(query.cursor ? db.column(newer, expressionOf(...terms), newest, ...values) : []);
    const isNew = ({ thread }: Hit): boolean => !shown.has(thread) && !!shown.add(thread);
    const limit = (end + 1) * ROUNDS_A_THREAD;
    const first = rank(db, terms, inRange, limit);
    const found = first.filter(isNew);
    const isEnough = found.length > end || first.length < limit;
    const best = isEnough ? found : [...found, ...rank(db, terms, inRange, -1).filter(isNew)];
    const needsMore = older === undefined && best.length <= end && terms.length > 1;
    return { hits: needsMore ? [...best, ...threadsWithAll(db, terms, condition).filter(isNew)] : best, older };
  });
}

/** Threads by their newest round, newest first. */
export function listThreads(db: Database, query: Query): Page<Hit> {
  const [[sql, ...values], [laterSql]] = [conditionOf(query), conditionOf(query, 'later')];
  const hits = db.all<Hit>(
    `SELECT n, id, thread FROM rounds WHERE n < ? AND +thread IS NOT NULL AND ${sql}
     AND NOT EXISTS (SELECT 1 FROM rounds AS later WHERE later.thread = rounds.thread AND later.n > rounds.n AND ${laterSql})
     ORDER BY n DESC LIMIT ?`,
    query.cursor ? Number.parseFloat(query.cursor) : Number.MAX_SAFE_INTEGER,
    ...values,
    ...values,
    query.limit + 1,
  );
  const items = hits.slice(0, query.limit);
  return { items, next: hits.length > items.length ? `${items.at(-1)!.n}_0` : null };
}

export const outlineIn = (db: Database, thread: number): Outline =>
  outlineOf(db.all<Entry>('SELECT id, provider, state, turns FROM rounds WHERE thread = ? ORDER BY n', thread));
