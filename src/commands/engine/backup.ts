import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync, statSync } from 'node:fs';
import { mkdir, realpath, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { isNewer, isObject } from '../../../machines/workflow/plan.ts';
import { messageOf, SurfError } from '../../base/errors.ts';
import { parseJson } from '../../base/json-lines.ts';
import { sha256 } from '../../base/files.ts';
import { batchLines, batchLineSchema, restoreBatch, type BatchLine } from '../../engine/backup/batches.ts';
import {
  restoreSchedule,
  scheduleLines,
  scheduleLineSchema,
  type ScheduleLine,
} from '../../engine/backup/schedules.ts';
import { assertStoreIsSafe } from '../../engine/store/safety.ts';
import { isCursorProfile } from '../../home/cursor.ts';
import { addProfile, localProfileNames } from '../../home/profiles.ts';
import { otherMachinesWithArchives } from '../../store/archive-read.ts';
import { alteredTextIn, roundLineSchema, roundLines, restoreRound, type RoundLine } from '../../store/backup.ts';
import { parseRecord } from '../../store/migrate.ts';
import { fileLinesOf, pieceChecker, pieceWriter, pieceSchema, type Piece } from '../../engine/backup/files.ts';
import type { Handler } from '../../engine/services.ts';
import { announcePresence } from '../../engine/fleet.ts';
import { allProfileNames } from '../../engine/profile-choice.ts';
import { runLineSchema, runLines, restoreRun, type RunLine } from '../../engine/backup/runs.ts';

/* A backup is JSON Lines in ASCII: a header, one line a round, its files in pieces, one line a workflow run, schedule or batch, and a count that shows the file to be whole. */
const FORMAT = 1;
const header = z.object({ surf_backup: z.int().positive() });
const footer = z.object({ rounds: z.int() });

const line = (value: object): string =>
  `${JSON.stringify(value).replaceAll(/[^\0-\x7E]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)}\n`;

/** A line with a digest of its value. The digest is not of the text, so white space and line ends may change. */
const lineWithDigest = (value: object): string => line({ ...value, sha256: sha256(JSON.stringify(value)) });

function isDigestWrong(value: unknown): boolean {
  if (!isObject(value) || !('sha256' in value)) return false;
  const { sha256: digest, ...rest } = value;
  return digest !== sha256(JSON.stringify(rest));
}

const backup: Handler<'backup'> = async ({ file }, call) => {
  let rounds = 0;
  const written = new Set<string>();
  async function* lines(): AsyncGenerator<string> {
    yield line({ surf_backup: FORMAT });
    const lacks = (id: string, why: string): void => call.warn(`The backup lacks round ${id}: ${why}`);
    for await (const round of roundLines(call.store, lacks)) {
      const altered = alteredTextIn(round);
      // An altered text would make the whole backup one that cannot be restored.
      if (altered) {
        lacks(round.id, `its stored ${altered} is damaged.`);
        continue;
      }
      const warn = (name: string): void =>
        call.warn(`The backup lacks ${name}, of round ${round.id}: this machine has no sound copy.`);
      for await (const piece of fileLinesOf(call, round.record, written, warn)) yield line(piece);
      rounds++;
      yield lineWithDigest(round);
    }
    for await (const run of runLines(call)) yield lineWithDigest(run);
    for await (const schedule of scheduleLines(call)) yield lineWithDigest(schedule);
    for await (const batch of batchLines(call)) yield lineWithDigest(batch);
    yield line({ rounds });
  }
  // A rename replaces whatever has the name, be it a link or a device.
  const target = await realpath(file).catch(() => file);
  const draft = `${target}.${randomUUID()}`;
  try {
    if (statSync(target, { throwIfNoEntry: false })?.isFile() === false) throw new Error('it is not a regular file.');
    await mkdir(dirname(target), { recursive: true });
    await pipeline(lines, createWriteStream(draft, { mode: 0o600, flush: true }));
    await rename(draft, target);
  } catch (error) {
    if (existsSync(draft)) await rm(draft);
    throw new SurfError('output_unwritable', `${file} cannot be written: ${messageOf(error)}`, {
      cause: error,
      hint: 'Name a file in a folder that you can write.',
    });
  }
  for (const machine of await otherMachinesWithArchives(call.store))
    call.warn(`The backup lacks what is archived in the home of ${machine}. Make a backup there too.`);
  return { file, rounds };
};

const tooNew = (file: string): SurfError =>
  new SurfError('record_too_new', `A newer surf wrote ${file}. Nothing was restored.`);

async function* readBackup(file: string): AsyncGenerator<RoundLine | RunLine | ScheduleLine | BatchLine | Piece> {
  const isSound = pieceChecker();
  const refuse = (why: string): SurfError =>
    new SurfError('input_unreadable', `${file} ${why}. Nothing was restored.`, {
      hint: 'Give a whole file, as `surf backup FILE` wrote it.',
    });
  let [number, rounds, hasHeader, total] = [0, 0, false, -1];
  try {
    for await (const text of createInterface({ input: createReadStream(file), crlfDelay: Infinity })) {
      number++;
      if (!text.trim()) continue;
      const value = parseJson(text.trim());
      if (!hasHeader) {
        const format = header.safeParse(value).data?.surf_backup;
        if (!format) throw refuse('does not begin as a surf backup does, in ASCII or UTF-8');
        if (format > FORMAT) throw tooNew(file);
        hasHeader = true;
        continue;
      }
      if (isObject(value) && [value.run, value.plan].some(isNewer)) throw tooNew(file);
      const round = roundLineSchema.safeParse(value).data;
      if (round && 'isNewer' in parseRecord(round.record)) throw tooNew(file);
      const altered = round && alteredTextIn(round);
      if (altered)
        throw refuse(`has been altered at line ${number}: the ${altered} is not the one that round ${round.id} had`);
      if (isDigestWrong(value)) throw refuse(`has been altered at line ${number}`);
      const piece = round ? undefined : pieceSchema.safeParse(value).data;
      const run =
        round || piece ? undefined : runLineSchema.or(scheduleLineSchema).or(batchLineSchema).safeParse(value).data;
      if (piece && isSound(piece)) yield piece;
      else if (run) yield run;
      else if (round) {
        rounds++;
        yield round;
      } else if ((total = footer.safeParse(value).data?.rounds ?? -1) < 0) throw refuse(`is damaged at line ${number}`);
    }
  } catch (error) {
    throw error instanceof SurfError ? error : refuse(`cannot be read (${messageOf(error)})`);
  }
  if (total !== rounds) throw refuse(`is cut short after ${rounds} rounds`);
}

const restore: Handler<'restore'> = async ({ file }, call) => {
  await assertStoreIsSafe(call);
  // The file is read once to check it and once to store it, since a backup may be larger than memory.
  for await (const _ of readBackup(file));
  const known = await allProfileNames(call);
  const first = [...localProfileNames(call), ...known].find((name) => !isCursorProfile(name));
  const defaultProfile = call.settings.profile ?? first ?? call.machine;
  // A home that has never run a round has no profile yet, and what is restored would wait for one.
  if (defaultProfile === call.machine) {
    addProfile(call, defaultProfile);
    await announcePresence(call, call.hub);
  }
  const destination = { machine: call.machine, profiles: [defaultProfile, ...known] };
  const tally = { restored: 0, already_stored: 0, need_resend: 0, set_aside: 0 };
  const writePiece = pieceWriter(call.paths);
  for await (const entry of readBackup(file)) {
    if ('record' in entry) tally[await restoreRound(call.store, entry, destination)]++;
    else if ('run' in entry) tally[await restoreRun(call, entry)]++;
    else if ('schedule' in entry) tally[await restoreSchedule(call, entry)]++;
    else if ('batch' in entry) await restoreBatch(call, entry);
    else await writePiece(entry);
  }
  return tally;
};

export const backupHandlers = { backup, restore };
