import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import sqlite, { type Statement } from 'node-sqlite3-wasm';

/** Raise it when the tables or the tokens change: an index of another version is built anew. */
const VERSION = 1;

const TABLES = `
CREATE TABLE rounds (
  -- When it was created, in ms, or the next free number. So the order of the rows, here and in words, is that of time.
  n INTEGER PRIMARY KEY,
  id TEXT UNIQUE, revision INTEGER, answer_hash TEXT,
  -- The day under which the archive lists it. Null while it is in Redis.
  day TEXT,
  -- The n of one of its thread's rounds. Null for a round that sends no message.
  thread INTEGER,
  parent TEXT, panel TEXT, conversation TEXT,
  turns INTEGER, provider TEXT, profile TEXT, label TEXT, state TEXT, code TEXT
);
CREATE INDEX by_day ON rounds (day);
CREATE INDEX by_thread ON rounds (thread);
CREATE INDEX by_parent ON rounds (parent) WHERE parent IS NOT NULL;
CREATE INDEX by_panel ON rounds (panel) WHERE panel IS NOT NULL;
CREATE INDEX by_conversation ON rounds (conversation) WHERE conversation IS NOT NULL;
-- The archive's days, each with the size and time that its file had when it was read.
CREATE TABLE days (day TEXT PRIMARY KEY, stamp TEXT);
CREATE VIRTUAL TABLE words USING fts5 (names, title, prompt, answer, tokenize = "ascii tokenchars '+#'");
INSERT INTO words (words, rank) VALUES ('secure-delete', 1);
PRAGMA user_version = ${VERSION};`;

/** This build of SQLite has no shared memory, so its write-ahead log needs the exclusive lock. */
const SETTINGS = `
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
PRAGMA cache_size = -16000;`;

export type Value = string | number | null;

/** Whether SQLite has failed, as it does on a damaged file or a full disk. */
export const isDatabaseError = (error: unknown): boolean => error instanceof sqlite.SQLite3Error;

/** The index's SQLite file, which is opened at its first use. Only one thread may have it. */
export class Database {
  private readonly file: string;
  private readonly statements = new Map<string, Statement>();
  private connection: sqlite.Database | undefined;

  constructor(private readonly folder: string) {
    this.file = join(folder, 'index.sqlite');
  }

  get exists(): boolean {
    return existsSync(this.file);
  }

  /** Runs a statement, and returns its rows. */
  all<Row>(sql: string, ...values: Value[]): Row[] {
    this.connection ??= this.open();
    if (!this.statements.has(sql)) this.statements.set(sql, this.connection.prepare(sql));
    // A large number would be bound as a float, for which FTS5 reads every row.
    const exact = values.map((value) => (Number.isInteger(value) ? BigInt(value!) : value));
    return this.statements.get(sql)!.all(exact) as Row[];
  }

  /** Runs a statement, and returns the first column of its rows. */
  column<Cell extends Value>(sql: string, ...values: Value[]): Cell[] {
    return this.all<Record<string, Cell>>(sql, ...values).map((row) => Object.values(row)[0]!);
  }

  /** Makes all of the changes or none. */
  transaction(change: () => void): void {
    this.all('BEGIN');
    try {
      change();
      this.all('COMMIT');
    } finally {
      if (this.connection?.inTransaction) this.all('ROLLBACK');
    }
  }

  close(): void {
    const { connection } = this;
    this.connection = undefined;
    for (const statement of this.statements.values()) statement.finalize();
    this.statements.clear();
    connection?.close();
  }

  /** Removes the index, however damaged it is. Its next use starts an empty one. */
  remove(): void {
    try {
      this.close();
    } catch {
      // Closing repeats the error that a statement last met.
    }
    rmSync(this.folder, { recursive: true, force: true });
  }

  private open(): sqlite.Database {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    // The lock is a folder, which a killed daemon leaves behind.
    rmSync(`${this.file}.lock`, { recursive: true, force: true });
    const connection = (this.connection = new sqlite.Database(this.file));
    connection.exec(SETTINGS);
    const version = connection.get('PRAGMA user_version')!.user_version;
    if (version === 0) connection.exec(`BEGIN; ${TABLES} COMMIT;`);
    else if (version !== VERSION) throw new sqlite.SQLite3Error('The index is of another version.');
    return connection;
  }
}
