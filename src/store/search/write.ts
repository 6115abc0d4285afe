import type { Round } from '../../../machines/round/record.ts';
import { entryOf, linksOf } from '../threads.ts';
import type { Database } from './database.ts';
import { indexedText } from './words.ts';

/** A round as the index reads it. */
export interface Document {
  round: Round;
  revision: number;
  prompt: string;
  answer: string;
}

/** The threads that a round is linked to. Rounds that share a link share a thread, so one for each link will do. */
const LINKED_THREADS = `
SELECT (SELECT thread FROM rounds WHERE id = own.parent AND n != own.n AND thread > 0) AS parent,
  (SELECT thread FROM rounds WHERE parent = own.id AND +thread > 0) AS follower,
  (SELECT thread FROM rounds WHERE parent = own.parent AND n != own.n AND +thread > 0) AS sibling,
  (SELECT thread FROM rounds WHERE panel = own.panel AND n != own.n AND +thread > 0) AS panel,
  (SELECT thread FROM rounds WHERE conversation = own.conversation AND n != own.n AND +thread > 0) AS conversation,
  thread
FROM rounds AS own WHERE n = ?`;

/** Puts a round in a thread, and joins the threads that it links. */
function link(db: Database, n: number): void {
  const threads = Object.values(db.all<Record<string, number | null>>(LINKED_THREADS, n)[0]!).filter(Boolean);
  const [thread = n, ...others] = [...new Set(threads as number[])].toSorted((one, other) => one - other);
  db.all('UPDATE rounds SET thread = ? WHERE n = ?', thread, n);
  for (const other of others) db.all('UPDATE rounds SET thread = ? WHERE thread = ?', thread, other);
}

/** Links a thread's rounds anew. It may have fallen apart, since one of its rounds or links has gone. */
function relink(db: Database, thread: number): void {
  const rounds = db.column<number>('UPDATE rounds SET thread = NULL WHERE thread = ? RETURNING n', thread);
  for (const n of rounds) link(db, n);
}

function freeNumberFrom(db: Database, time: number): number {
  let n = Math.max(1, Math.floor(time));
  while (db.all('SELECT 1 FROM rounds WHERE n = ?', n).length > 0) n++;
  return n;
}

function writeWords(db: Database, n: number, { round: { id, request }, prompt, answer }: Document): void {
  const names = [id, request.panel?.id, request.label].filter(Boolean).join(' ');
  const texts = [names, request.title, prompt, answer].map(indexedText);
  db.all('INSERT INTO words (rowid, names, title, prompt, answer) VALUES (?, ?, ?, ?, ?)', n, ...texts);
}

type Known = { n: number; thread: number | null; answer_hash: string | null; conversation: string | null };

/** Adds a round to the index, or brings it up to date. `day` is that under which the archive lists it. */
export function put(db: Database, document: Document, day: string | null): void {
  const { round, revision } = document;
  const { profile, label, modes } = round.request;
  const [known] = db.all<Known>('SELECT n, thread, answer_hash, conversation FROM rounds WHERE id = ?', round.id);
  const row = {
    n: known?.n ?? freeNumberFrom(db, round.createdAt),
    thread: known?.thread ?? null,
    ...entryOf(round),
    ...linksOf(round),
    revision,
    day,
    profile,
    label,
    code: round.problem?.code ?? null,
    answer_hash: round.answer?.hash ?? null,
  };
  const columns = Object.keys(row);
  db.all(`REPLACE INTO rounds (${columns.join()}) VALUES (${columns.map(() => '?').join()})`, ...Object.values(row));
  if (known?.thread && known.conversation && known.conversation !== row.conversation) relink(db, known.thread);
  else if (!modes?.errand) link(db, row.n);
  if (known?.answer_hash === row.answer_hash) return;
  if (known) db.all('DELETE FROM words WHERE rowid = ?', row.n);
  writeWords(db, row.n, document);
}

/** Takes rounds out of the index, and their words off the disk. */
export function erase(db: Database, ids: string[]): void {
  db.transaction(() => {
    const gone = ids.flatMap((id) => db.all<Known>('DELETE FROM rounds WHERE id = ? RETURNING n, thread', id));
    for (const n of gone.map((row) => row.n).toSorted((one, other) => one - other))
      db.all('DELETE FROM words WHERE rowid = ?', n);
    for (const thread of new Set(gone.map((row) => row.thread))) if (thread) relink(db, thread);
  });
  // The write-ahead log still has the old pages.
  db.all('PRAGMA wal_checkpoint(TRUNCATE)');
}
