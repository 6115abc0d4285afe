import { existsSync, readFileSync, statSync } from 'node:fs';
import type { Client } from '../../client/index.ts';
import type { Check } from '../../contract/views/checks.ts';
import type { EngineView } from '../../contract/views/engine.ts';
import { errorOf, failure, failureOf, SurfError } from '../../base/errors.ts';
import type { OutputOf } from '../../contract/index.ts';
import { isInstalled } from '../../home/extension.ts';
import { findBrowser, findDisplay, HEADLESS_WARNING } from '../../home/programs.ts';
import { redisFailure } from '../../home/redis-errors.ts';
import { findRedis } from '../../home/redis-server.ts';
import { listenerOf } from '../../home/remote-clients.ts';
import { withoutPassword } from '../../home/settings.ts';
import type { LocalHandler } from '../handler.ts';
import { checkFolder, checkHost, checkRegistration } from '../setup/extension/checks.ts';
import { packaged } from '../../home/extension-package.ts';
import { reviewLinks } from '../setup/extension/linked.ts';

const stallCodes = ['extension_conflict', 'debugging_cancelled', 'tab_refused', 'stalled'];

function failing(name: string, error: unknown): Check {
  const { message, hint } = failureOf(error);
  return {
    name,
    ok: false,
    detail: message,
    fix: hint.replace(/ ?See(?: why)?: surf doctor$/, '') || 'See: surf logs',
  };
}

async function check(name: string, probe: () => string | Promise<string>): Promise<Check> {
  try {
    return { name, ok: true, detail: await probe() };
  } catch (error) {
    return failing(name, error);
  }
}

function home({ paths }: Client): string {
  const mode = statSync(paths.home, { throwIfNoEntry: false })?.mode;
  if (mode === undefined || (mode & 0o077) === 0) return paths.home;
  throw new SurfError('unhealthy', `Other users can enter ${paths.home}.`, { hint: `Run: chmod 700 ${paths.home}` });
}

async function engine(client: Client): Promise<string> {
  const { version, rounds } = await client.call('up', { keep_draining: true });
  return `${version}; a worker took a job from Redis${rounds.set_aside ? `; ${rounds.set_aside} unreadable records are set aside` : ''}`;
}

function privateRedis({ paths }: Client): string {
  const program = findRedis(paths);
  const trouble = redisFailure(paths);
  if (trouble) throw trouble;
  return program;
}

/** The checks for what the store has to report, if anything: its last repair, and output files not yet written. */
async function storeNotes(client: Client): Promise<Check[]> {
  const { lastRepair } = client.paths;
  const { owed_files } = (await client.call('status', {})) as EngineView;
  return [
    ...(existsSync(lastRepair) ? [{ name: 'repair', ok: true, detail: readFileSync(lastRepair, 'utf8') }] : []),
    ...owed_files.map(({ id, reason }) => ({
      name: 'owed file',
      ok: false,
      detail: `Round ${id}: ${reason}`,
      fix: `It is written as soon as it can be. Or save it elsewhere (surf result ${id} --output FILE), then: surf delete ${id}`,
    })),
  ];
}

/** The rounds that are parked because they could not use their tabs. A new tab, as `links` opens, does not show that. */
async function stalledRounds(client: Client): Promise<Check[]> {
  const listed = await client.call('rounds', { state: 'needs_human' });
  return ('rounds' in listed ? listed.rounds : []).flatMap(({ id, error }) =>
    error && stallCodes.includes(error.code)
      ? [
          {
            ...failing('round', errorOf(error)),
            detail: `${id}: [${error.code}] ${error.message}`,
          },
        ]
      : [],
  );
}

type Report = OutputOf<'reach-browser'>['links'][number];

function link({ profile, kind, outcome }: Report, loadedBuild: string | undefined, fix: boolean): string {
  if ('hint' in outcome) {
    const forget = kind === 'extension' && profile ? 'If it is gone for good: surf doctor --fix' : 'See: surf doctor';
    throw new SurfError('unhealthy', outcome.message, { hint: outcome.hint.replace('See: surf doctor', forget) });
  }
  if (loadedBuild && loadedBuild !== packaged().version_name)
    throw new SurfError('extension_outdated', `The extension of ${profile} is of another build, ${loadedBuild}.`, {
      hint: `Run: surf extension.reload --profile ${profile}`,
    });
  const screens = { screen: '', xvfb: 'With no display, it runs under Xvfb.', headless: HEADLESS_WARNING };
  const over = { extension: 'through the extension', pipe: 'over a pipe' }[outcome.way ?? ''] ?? 'with an open port';
  const ways = {
    extension: 'through the extension.',
    cdp: 'over CDP.',
    cursor: "through Cursor's bridge.",
    managed: `managed, ${over}. ${screens[findDisplay()]}`,
  };
  const { product, leftovers } = outcome;
  const litter = fix ? `Leftover tabs cleared: ${leftovers}.` : `Leftover tabs: ${leftovers}. Run: surf doctor --fix`;
  return `${profile}: ${product}, ${ways[kind].trim()} ${leftovers > 0 ? litter : ''}`.trim();
}

async function links(client: Client, fix: boolean): Promise<Check[]> {
  const { links: reports, forgotten } = await client.call('reach-browser', { fix });
  const loaded = await reviewLinks(client);
  const checks = reports.map((report) => {
    const build = loaded.find(({ profile }) => profile === report.profile)?.build;
    return check(report.kind === 'extension' ? 'extension' : 'browser', () => link(report, build, fix));
  });
  if (reports.length === 0)
    checks.push(check('browser', () => "none here: this machine submits to the others' profiles"));
  for (const profile of forgotten) checks.push(check('extension', () => `Forgot ${profile}, until it connects again.`));
  return Promise.all(checks);
}

async function siteFiles(client: Client): Promise<Check[]> {
  const { files } = await client.call('providers', {});
  return files.map(({ file, flaw }) =>
    flaw
      ? { name: 'site file', ok: false, detail: `${file}: ${flaw}.`, fix: 'Correct or remove it.' }
      : { name: 'site file', ok: true, detail: file },
  );
}

/** The check of the port for remote clients, if the engine is to have one. */
function listener({ paths }: Client): Check[] {
  const { address, trouble } = listenerOf(paths);
  if (trouble)
    return [{ name: 'listener', ok: false, detail: trouble, fix: 'Free the address, or correct SURF_LISTEN.' }];
  return address ? [{ name: 'listener', ok: true, detail: `It takes remote clients at ${address}.` }] : [];
}

function verdictOn(checks: Check[]) {
  const failed = checks.filter(({ ok }) => !ok).map(({ name }) => name);
  return {
    ok: failed.length === 0,
    checks,
    ...(failed.length > 0 && { error: failure('unhealthy', `Not in order: ${failed.join(', ')}.`) }),
  };
}

export const doctor: LocalHandler<'doctor'> = async ({ fix, browser, send, replay, ...site }, { client, signal }) => {
  if (replay !== undefined) {
    if (fix || browser || send || Object.values(site).some(Boolean))
      throw new SurfError('bad_usage', '--replay goes with no other flag: the report names its site.');
    return verdictOn(await (await import('./replay.ts')).replayReport(replay, client));
  }
  if (send && (!site.provider || site.round))
    throw new SurfError('bad_usage', '--send needs --provider, and does not go with --round.');
  if (site.provider ?? site.round) {
    if (fix || browser) throw new SurfError('bad_usage', '--fix and --browser do not go with --provider or --round.');
    const { checks, ...saved } = await (send
      ? client.call('record-site', { provider: site.provider!, profile: site.profile }, { signal })
      : client.call('check-site', site));
    return { ...verdictOn(checks), ...saved };
  }
  if (site.profile) throw new SurfError('bad_usage', '--profile needs --provider or --round.');
  const { paths, configuration } = client;
  const { redisUrl, cdpUrl, chrome } = configuration.settings;
  const checks = [await check('redis', () => (redisUrl ? withoutPassword(redisUrl) : findRedis(paths)))];
  const hasRedis = checks[0]!.ok;
  if (hasRedis) checks.push(await check('engine', () => engine(client)));
  // Only a failed start of the engine shows that the private Redis cannot start.
  if (!redisUrl && checks[1]?.ok === false) checks[0] = await check('redis', () => privateRedis(client));
  if (isInstalled(paths) || browser) checks.push(await check('registration', () => checkRegistration(paths, browser)));
  if (isInstalled(paths))
    checks.push(await check('host', () => checkHost(paths)), await check('folder', () => checkFolder(paths)));
  if (hasRedis) checks.push(...(await links(client, fix).catch((error: unknown) => [failing('browser', error)])));
  else if (!cdpUrl && !isInstalled(paths)) checks.push(await check('browser', () => findBrowser(chrome)));
  if (checks[1]?.ok && hasRedis)
    checks.push(...(await storeNotes(client)), ...(await stalledRounds(client)), ...(await siteFiles(client)));
  checks.push(...listener(client));
  checks.unshift(await check('home', () => home(client)));
  return verdictOn(checks);
};
