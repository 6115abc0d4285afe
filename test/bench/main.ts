import { cpus } from 'node:os';
import { table } from '../../src/contract/text.ts';
import { archive } from './archive.ts';
import { browser } from './browser.ts';
import { modelChoice, uploadMemory } from './consults.ts';
import { twoEngines } from './fleet.ts';
import { dashboard } from './dashboard.ts';
import { fetching } from './fetch.ts';
import { footprint } from './footprint.ts';
import { packing } from './packing.ts';
import { panel } from './panel.ts';
import { readers } from './readers.ts';
import { recovery } from './recovery.ts';
import { remote } from './remote.ts';
import { batch, coldStart, longPrompts, slowPage } from './rounds.ts';
import { scale } from './scale.ts';
import { search } from './search.ts';
import { keylessFind } from './semantic.ts';
import { sheets } from './sheets.ts';
import { commands, extensionOverhead, roundOverhead, siteOverhead } from './speed.ts';
import { wide } from './wide.ts';
import { workflows } from './workflows.ts';

const parts = {
  round: roundOverhead,
  warm: slowPage,
  prompts: longPrompts,
  batch,
  cold: coldStart,
  extension: extensionOverhead,
  sites: siteOverhead,
  commands,
  browser,
  find: keylessFind,
  footprint,
  packing,
  readers,
  fetch: fetching,
  recovery,
  scale,
  archive,
  search,
  panel,
  sheets,
  fleet: twoEngines,
  dashboard,
  workflows,
  model: modelChoice,
  upload: uploadMemory,
  remote,
  wide,
};
const named = process.argv.slice(2);
const unknown = named.find((name) => !(name in parts));
if (unknown) throw new Error(`There is no part "${unknown}". The parts are: ${Object.keys(parts).join(', ')}.`);

const rows = [['', 'MEASURE', 'VALUE', 'BASELINE', 'TARGET']];
for (const [name, measureAll] of Object.entries(parts)) {
  if (named.length > 0 && !named.includes(name)) continue;
  console.error(`Measuring: ${name}`);
  for (const { measure, value, baseline = '', target, holds } of await measureAll())
    rows.push([holds === undefined ? 'n/a' : holds ? 'ok' : 'MISS', measure, value, baseline, target]);
}
console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}\n${table(rows)}`);
process.exit(rows.some(([verdict]) => verdict === 'MISS') ? 1 : 0);
