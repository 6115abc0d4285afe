// Starts one app with the mock model, to try by hand: npx tsx test/apps/main.ts gradio
import { apps, startApp, type AppName } from './apps.ts';
import { whyNotInstallable } from './install.ts';
import { scenarios } from './scenarios.ts';
import { addressOf } from './servers.ts';

const name = process.argv[2] as AppName;
const refusal = Object.hasOwn(apps, name)
  ? whyNotInstallable(apps[name])
  : `Name an app: ${Object.keys(apps).join(', ')}.`;
if (refusal) {
  console.error(refusal);
  process.exit(2);
}

const app = await startApp(name);
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void app.stop());
console.log(addressOf(app));
console.error('A word in the prompt chooses the reply. Ctrl-C stops the app.');
for (const [scenario, { word }] of Object.entries(scenarios)) console.error(`  ${word.padEnd(12)}${scenario}`);
