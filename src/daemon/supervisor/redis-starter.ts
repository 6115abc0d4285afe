import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, existsSync, statSync } from 'node:fs';
import { cp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../base/errors.ts';
import { stderrLogOf } from '../../home/launch.ts';
import type { Logger } from '../../home/log.ts';
import type { Paths } from '../../home/paths.ts';
import { findRedis } from '../../home/programs.ts';
import { damagedCopyPath } from '../../home/redis-errors.ts';
import { WriteCount } from '../../home/write-count.ts';
import { launchRedis, redisLogOf } from './redis.ts';

/** What Redis prints when its repair tool can help. */
const REPAIRABLE = /(redis|valkey)-check-aof --fix/;
const LINE_PREFIX = /^\d+:\w \d+ \w+ \d+ [\d:.]+ \S /;
/** What Redis says at every start. */
const ROUTINE = /^(oO0|WARNING|Configuration loaded|Server initialized|(Redis|Valkey) version=|$)/;
const MAX_REASON_LINES = 4;

/** Starts the private Redis. If that fails it notes Redis's own reason, and repairs a damaged append-only file. */
export class RedisStarter {
  isRepairing = false;
  /** Keeps a failed repair from being tried again, with a new copy, every second. */
  private hasRepairFailed = false;

  constructor(
    private readonly paths: Paths,
    private readonly log: Logger,
    private readonly onRepaired: () => void,
  ) {}

  launch(): ChildProcess {
    const { paths } = this;
    const logs = [redisLogOf(paths), stderrLogOf(paths)].map((file) => ({
      file,
      start: statSync(file, { throwIfNoEntry: false })?.size ?? 0,
    }));
    const read = ({ file, start }: (typeof logs)[number]) => text(createReadStream(file, { start })).catch(() => '');
    const onExit = async (code: number | null, cause: string | null): Promise<void> => {
      if (code === 0 || cause === 'SIGKILL') return;
      const said = reasonIn((await Promise.all(logs.map(read))).join('\n'));
      await this.noteFailure(said || `It ended with ${cause ?? `exit code ${code}`}.`);
      if (REPAIRABLE.test(said) && !this.isRepairing && !this.hasRepairFailed) await this.repair();
    };
    try {
      return launchRedis(paths)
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

  private async repair(): Promise<void> {
    const { paths, log } = this;
    const copy = damagedCopyPath(paths);
    // Redis 6 has one file; later ones have several, which a manifest lists.
    const manifest = join(paths.redisData, 'appendonlydir', 'appendonly.aof.manifest');
    const file = existsSync(manifest) ? manifest : join(paths.redisData, 'appendonly.aof');
    let isCopied = false;
    this.isRepairing = true;
    try {
      await cp(paths.redisData, copy, { recursive: true });
      isCopied = true;
      new WriteCount(paths, 'supervisor').declareLoss();
      // The server is its own repair tool, when it is started under that name.
      const tool = spawn(findRedis(), ['--fix', file], { argv0: 'redis-check-aof', stdio: ['pipe', 'pipe', 'ignore'] });
      tool.stdin.on('error', () => {}).end('y\n');
      const [report, [code]] = await Promise.all([text(tool.stdout), once(tool, 'exit')]);
      if (code !== 0) throw new Error(reasonIn(report));
      await rm(paths.redisFailure, { force: true });
      log.warn(`Redis's append-only file was damaged, and has been repaired. It is kept as it was in ${copy}.`);
    } catch (error) {
      this.hasRepairFailed = isCopied;
      log.error(`Redis's append-only file could not be repaired: ${messageOf(error)}`);
      if (!isCopied) await rm(copy, { recursive: true, force: true });
      return;
    } finally {
      this.isRepairing = false;
    }
    this.onRepaired();
  }
}

function reasonIn(output: string): string {
  const lines = output.split('\n').map((line) => line.replace(LINE_PREFIX, '').trim());
  return lines
    .filter((line) => !ROUTINE.test(line))
    .slice(-MAX_REASON_LINES)
    .join(' ');
}
