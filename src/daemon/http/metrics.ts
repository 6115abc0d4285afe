import { Gauge, Registry } from 'prom-client';
import { viewEngine, viewOverview, type Engine } from './engine.ts';

type Sample = [value: number | boolean, labels?: Record<string, string>];

/** The metrics, read anew at each scrape. They come from the store, so a restart resets nothing. */
export async function gatherMetrics(engine: Engine, signal: AbortSignal): Promise<Registry> {
  const registry = new Registry();
  const gauge = (name: string, help: string, samples: Sample[]): void => {
    const labelNames = Object.keys(samples[0]?.[1] ?? {});
    if (samples.length === 0) return;
    const metric = new Gauge({ name, help, labelNames, registers: [registry] });
    for (const [value, labels = {}] of samples) metric.set(labels, Number(value));
  };
  const by = (label: string, counts: Record<string, number>): Sample[] =>
    Object.entries(counts).map(([key, count]) => [count, { [label]: key }]);

  const { healthy, redis, browser, rounds } = await viewEngine(engine, signal);
  gauge('surf_healthy', 'Whether this machine is taking jobs.', [[healthy]]);
  gauge('surf_redis_connected', 'Whether Redis answers.', [[redis.connected]]);
  gauge('surf_browser_connected', 'Whether the daemon has a link to its browser.', [[browser.connected]]);
  gauge('process_resident_memory_bytes', "The daemon's resident memory.", [[process.memoryUsage.rss()]]);
  if (!redis.connected) return registry;

  const { accounts, codes, durations, hours, machines, tabs } = await viewOverview(engine, signal);
  const perAccount = (name: string, help: string, read: (account: (typeof accounts)[number]) => Sample[0]): void => {
    const samples = accounts.map((one): Sample => [read(one), { profile: one.profile, provider: one.provider }]);
    gauge(name, help, samples);
  };
  const lastDay = (['captured', 'failed', 'cancelled'] as const).map((state): Sample => [
    hours.reduce((sum, hour) => sum + hour[state], 0),
    { state },
  ]);
  const seconds = durations.map(({ ms }) => ms / 1000).toSorted((one, other) => one - other);
  const percentiles = (seconds.length > 0 ? [50, 90, 100] : []).map((percentile): Sample => [
    seconds[Math.ceil((seconds.length * percentile) / 100) - 1]!,
    { percentile: String(percentile) },
  ]);

  gauge('surf_rounds', 'Stored rounds, by state.', by('state', rounds));
  gauge('surf_round_problems', 'Stored rounds, by the error code that they have now.', by('code', codes));
  gauge('surf_rounds_ended_last_day', 'Rounds that ended in the last 24 hours.', lastDay);
  gauge('surf_answer_seconds', 'From acceptance to capture, over the latest answers.', percentiles);
  perAccount('surf_account_running', 'Rounds that have a slot.', ({ running }) => running);
  perAccount('surf_account_slots', 'Rounds that may run at once.', ({ slots }) => slots);
  perAccount('surf_account_queued', 'Rounds that wait for a slot.', ({ queued }) => queued);
  perAccount('surf_account_held', 'Whether trouble or a pause stops the account.', ({ hold }) => hold !== null);
  gauge('surf_tabs', 'Tabs that the engines have open.', [[tabs.length]]);
  gauge(
    'surf_machine_online',
    'Whether a machine is running and has Redis.',
    machines.map(({ name, online }) => [online, { machine: name }]),
  );
  return registry;
}
