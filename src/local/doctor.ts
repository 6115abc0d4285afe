import { statSync } from 'node:fs';
import type { Client } from '../client/index.ts';
import type { Check } from '../contract/engine.ts';
import { failure, failureOf, SurfError } from '../contract/errors.ts';
import { findDisplay, findRedis, HEADLESS_WARNING } from '../home/programs.ts';
import { withoutPassword } from '../home/settings.ts';
import type { LocalHandler } from './context.ts';

async function check(name: string, probe: () => string | Promise<string>): Promise<Check> {
  try {
    return { name, ok: true, detail: await probe() };
  } catch (error) {
    const { message, hint } = failureOf(error);
    return {
      name,
      ok: false,
      detail: message,
      fix: hint.replace(/ ?See(?: why)?: surf doctor$/, '') || 'See: surf logs',
    };
  }
}

function home({ paths }: Client): string {
  const mode = statSync(paths.home, { throwIfNoEntry: false })?.mode;
  if (mode === undefined || (mode & 0o077) === 0) return paths.home;
  throw new SurfError('unhealthy', `Other users can enter ${paths.home}.`, { hint: `Run: chmod 700 ${paths.home}` });
}

async function engine(client: Client): Promise<string> {
  const { version, rounds } = await client.call('up', {});
  return `${version}; a worker took a job from Redis${rounds.set_aside ? `; ${rounds.set_aside} unreadable records are set aside` : ''}`;
}

async function browser(client: Client): Promise<string> {
  const { product } = await client.call('reach-browser', {});
  if (product === null) return "none here: this machine submits to the others' profiles";
  const status = await client.call('status', {});
  if (!('browser' in status) || status.browser.kind === 'cdp') return `${product}, over CDP`;
  return `${product}, managed. ${{ screen: '', xvfb: 'With no display, it runs under Xvfb.', headless: HEADLESS_WARNING }[findDisplay()]}`.trim();
}

export const doctor: LocalHandler<'doctor'> = async (_, { client }) => {
  const { redisUrl } = client.configuration.settings;
  const checks = [await check('redis', () => (redisUrl ? withoutPassword(redisUrl) : findRedis()))];
  if (checks[0]?.ok)
    checks.push(await check('engine', () => engine(client)), await check('browser', () => browser(client)));
  checks.unshift(await check('home', () => home(client)));
  const failed = checks.filter(({ ok }) => !ok).map(({ name }) => name);
  return {
    ok: failed.length === 0,
    checks,
    ...(failed.length > 0 && { error: failure('unhealthy', `Not in order: ${failed.join(', ')}.`) }),
  };
};
