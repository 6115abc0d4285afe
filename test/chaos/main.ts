import { parseArgs } from 'node:util';
import { linkStormInNamespaces, whyNoNamespaces } from './link.ts';
import { runModel, simulate } from './model/index.ts';
import { buildMutant } from './mutant.ts';
import { runStorm } from './runs.ts';
import { storm, stormLinks } from './storm.ts';

const count = (fallback: number) => ({ type: 'string', default: String(fallback) }) as const;
const { values } = parseArgs({
  options: {
    seed: count(Date.now() % 1_000_000),
    runs: count(100_000),
    rounds: count(1000),
    'mutant-rounds': count(100),
    workflows: count(200),
    'remote-rounds': count(200),
    link: { type: 'string', multiple: true, default: [...stormLinks] },
    replay: { type: 'string' },
  },
});
const [seed, runs, rounds, mutantRounds] = [values.seed, values.runs, values.rounds, values['mutant-rounds']].map(
  Number,
) as [number, number, number, number];

function require(holds: boolean, what: string) {
  console.log(`${holds ? 'ok  ' : 'FAIL'} ${what}`);
  if (!holds) process.exitCode = 1;
}

const unknownLink = values.link.find((name) => !stormLinks.some((known) => known === name));
if (unknownLink) throw new Error(`--link is one of ${stormLinks.join(', ')}, not "${unknownLink}".`);

if (values.replay) {
  console.log(simulate(Number(values.replay), { trace: true }).trace.join('\n'));
  process.exit();
}

if (runs > 0) {
  console.log(
    `The machine against a model of the site: ${runs} runs from seed ${seed}. Replay one with --replay SEED.`,
  );
  console.log(runModel(seed, runs));
}

for (const link of stormLinks.filter((name) => rounds > 0 && values.link.includes(name))) {
  console.log(`\n${rounds} rounds on real Redis, Chromium and processes, link ${link}, seed ${seed}.`);
  const { sends, warm, faults, sentTwice, lost, wrong, notCaptured, log } = await storm({
    rounds,
    seed,
    link,
    onProgress: (done) => done % 100 === 0 && console.log(`  ${done}`),
  });
  console.log(log.join('\n'), { sends, warm, faults, sentTwice, lost, wrong, notCaptured });
  const captured = rounds - lost.length - notCaptured.length;
  require(sentTwice.length + lost.length + wrong.length ===
    0, `${sentTwice.length} sent twice, ${lost.length} lost, ${wrong.length} wrong or cut`);
  require(captured >= rounds * 0.99, `${captured} of ${rounds} captured with no person`);
}

if (Number(values.workflows) > 0) {
  console.log(`\n${values.workflows} workflow runs under kills, seed ${seed}.`);
  const report = await runStorm({
    runs: Number(values.workflows),
    seed,
    onProgress: (done) => done % 20 === 0 && console.log(`  ${done}`),
  });
  const { writes, twice, missing, lost } = report;
  console.log(report);
  require(twice.length + missing.length + lost.length ===
    0, `of ${writes} writes ${twice.length} made twice and ${missing.length} missed; ${lost.length} runs lost`);
}

const remoteRounds = Number(values['remote-rounds']);
if (remoteRounds > 0 && whyNoNamespaces()) console.log(`\nNo run of a remote client: ${whyNoNamespaces()}`);
else if (remoteRounds > 0) {
  console.log(`\n${remoteRounds} rounds of a remote client while its link is cut, seed ${seed}.`);
  const report = await linkStormInNamespaces({ rounds: remoteRounds, seed });
  const { sentTwice, lost, wrongWrites, readable, strayFiles } = report;
  console.log(report);
  require(sentTwice.length + lost.length + wrongWrites.length + strayFiles.length ===
    0, `${sentTwice.length} sent twice, ${lost.length} lost, ${wrongWrites.length} writes repeated or missed`);
  require(readable.length === 0, `${readable.length} texts could be read on the link`);
}

if (mutantRounds > 0) {
  console.log(`\n${mutantRounds} such rounds with recovery patched to click again.`);
  const { sentTwice } = await storm({ rounds: mutantRounds, seed, dist: await buildMutant() });
  require(sentTwice.length > 0, `${sentTwice.length} double sends found`);
}
process.exit();
