import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, createReadStream, readFileSync, statSync } from 'node:fs';
import { cp, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../base/errors.ts';
import { shellQuote } from '../../base/shell-quote.ts';
import { tryLock } from '../../home/file-lock.ts';
import { stderrLogOf } from '../../home/launch.ts';
import type { Logger } from '../../home/log.ts';
import type { Paths } from '../../home/paths.ts';
import { processIdOf, type ProcessId } from '../../home/processes.ts';
import { damagedCopyPath } from '../../home/redis-errors.ts';
import { appendOnlyFile, findRedis } from '../../home/redis-server.ts';
import { WriteCount } from '../../home/write-count.ts';
import { launchRedis, redisEnvironment, redisLogOf, type RedisProbe } from './redis.ts';

/** What Redis prints when its repair tool can help. */
const REPAIRABLE = /(redis|valkey)-check-aof --fix/;
/** What it prints of data from another server or a later release, which are not damaged. */
const FOREIGN_FORMAT = /Can't handle RDB format version/;
const LINE_PREFIX = /^\d+:\w \d+ \w+ \d+ [\d:.]+ \S /;
/** What Redis says at every start. */
const ROUTINE = /^(oO0|WARNING|Configuration loaded|Server initialized|(Redis|Valkey) version=|$)/;
const MAX_REASON_LINES = 4;

/**
 * Starts the private Redis. If that fails it notes Redis's own reason, and repairs a damaged append-only file. The
 * server and the repair tool each hold a lock on the data's folder, so no two of them ever have it open.
 */
export class RedisStarter {
  isRepairing = false;
  /** Keeps a failed repair from being tried again, with a new copy, every second. */
  private hasRepairFailed = false;
  /** Whether the last start found the folder locked. */
  private isFolderBusy = false;

  constructor(
    private readonly paths: Paths,
    private readonly log: Logger,
    private readonly probe: RedisProbe,
    private readonly onRepaired: () => void,
  ) {}

  /** The server that has the folder locked, once it has answered on the socket. */
  findRunning(): ProcessId | undefined {
    return this.isFolderBusy && this.probe.pid ? processIdOf(this.probe.pid) : undefined;
  }

  launch(locks: number[]): ChildProcess | undefined {
    const { paths } = this;
    const lock = tryLock(paths.redisData, 'exclusive');
    this.isFolderBusy = lock === 'busy';
    if (lock === 'busy') {
      void this.noteFailure(
        `Another process has ${paths.redisData} open. To find it: lsof +d ${shellQuote(paths.redisData)}`,
      );
      this.probe.pulse();
      return undefined;
    }
    if (lock === undefined) this.log.warn(`${paths.redisData} cannot be locked, so only the pid file guards it.`);
    try {
      return this.launchLocked(lock === undefined ? locks : [...locks, lock]);
    } finally {
      if (lock !== undefined) closeSync(lock);
    }
  }

  private launchLocked(locks: number[]): ChildProcess {
    const { paths } = this;
    const logs = [redisLogOf(paths), stderrLogOf(paths)].map((file) => ({
      file,
      start: statSync(file, { throwIfNoEntry: false })?.size ?? 0,
    }));
    const read = ({ file, start }: (typeof logs)[number]) => text(createReadStream(file, { start })).catch(() => '');
    const onExit = async (code: number | null, cause: string | null): Promise<void> => {
      if (code === 0 || cause === 'SIGKILL') return;
      const output = (await Promise.all(logs.map(read))).join('\n');
      const said = reasonIn(output);
      await this.noteFailure(said || `It ended with ${cause ?? `exit code ${code}`}.`);
      const isDamaged = REPAIRABLE.test(said) && !FOREIGN_FORMAT.test(output);
      if (isDamaged && !this.isRepairing && !this.hasRepairFailed) await this.repair(said);
    };
    try {
      return launchRedis(paths, locks)
        .on('error', ({ message }) => void this.noteFailure(message))
        .on('exit', (code, cause) => void onExit(code, cause));
    } catch (error) {
      void this.noteFailure(messageOf(error));
      throw error;
    }
  }

  private async noteFailure(reason: string): Promise<void> {
    await writeFile(this.paths.redisFailure, reason).catch(() => this.log.error(`Redis: ${reason}`));
  }

  private async repair(complaint: string): Promise<void> {
    const { paths, log } = this;
    const copy = damagedCopyPath(paths);
    const lock = tryLock(paths.redisData, 'exclusive');
    if (lock === 'busy') return;
    let isCopied = false;
    this.isRepairing = true;
    try {
      const program = findRedis(paths);
      await cp(paths.redisData, copy, { recursive: true });
      isCopied = true;
      new WriteCount(paths, 'supervisor').declareLoss();
      // The server is its own repair tool, when it is started under that name.
      const tool = spawn(program, ['--fix', fileToRepair(paths, complaint)], {
        argv0: 'redis-check-aof',
        env: redisEnvironment(),
        stdio: ['pipe', 'pipe', 'ignore', lock ?? 'ignore'],
      });
      tool.stdin!.on('error', () => {}).end('y\n');
      const [report, [code]] = await Promise.all([text(tool.stdout!), once(tool, 'exit')]);
      if (code !== 0) throw new Error(reasonIn(report));
      await rm(paths.redisFailure, { force: true });
      log.warn(`Redis's append-only file was damaged, and has been repaired. It is kept as it was in ${copy}.`);
    } catch (error) {
      this.hasRepairFailed = isCopied;
      log.error(`Redis's append-only file could not be repaired: ${messageOf(error)}`);
      if (!isCopied) await rm(copy, { recursive: true, force: true });
      return;
    } finally {
      if (lock !== undefined) closeSync(lock);
      this.isRepairing = false;
    }
    this.onRepaired();
  }
}

/**
 * The last file of the manifest if Redis's complaint names it, since Valkey 9's tool, given the manifest, rejects its own
 * base file. Only the last file can be cut, so for any other the tool gets the manifest and gives its reason.
 */
function fileToRepair(paths: Paths, complaint: string): string {
  const file = appendOnlyFile(paths);
  const listed = file.endsWith('.manifest') ? readFileSync(file, 'utf8') : '';
  const last = [...listed.matchAll(/^file (\S+) .*type i/gm)].at(-1)?.[1];
  return last && complaint.includes(last) ? join(dirname(file), last) : file;
}

function reasonIn(output: string): string {
  const lines = output.split('\n').map((line) => line.replace(LINE_PREFIX, '').trim());
  return lines
    .filter((line) => !ROUTINE.test(line))
    .slice(-MAX_REASON_LINES)
    .join(' ');
}
