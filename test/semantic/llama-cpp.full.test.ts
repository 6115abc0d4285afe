import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { chooseModel } from '../../src/semantic/models/index.ts';
import { apps } from '../apps/apps.ts';
import { install, whyNotInstallable } from '../apps/install.ts';
import { addressOf, serveProgram } from '../apps/servers.ts';
import { fixedModel } from './fixed-gguf.ts';

const KEY = 'local-key';

test("llama.cpp's server gives the probabilities that its model was built with", async ({ skip, onTestFinished }) => {
  const packages = apps['llama-cpp'];
  skip(!!whyNotInstallable(packages), whyNotInstallable(packages));
  const home = mkdtempSync(join(tmpdir(), 'surf-llama-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  writeFileSync(join(home, 'fixed.gguf'), fixedModel({ 'e3"': 0.6, 'e30"': 0.25, 'none"': 0.12 }));
  const flags = `-m fixed.gguf --host 127.0.0.1 --api-key ${KEY} --chat-template chatml -n 200 -t 1`.split(' ');
  const file = join(await install('llama-cpp', packages), 'bin/llama-server');
  const server = await serveProgram({ file, home, args: (port) => [...flags, '--port', port] });
  onTestFinished(server.stop);
  await expect.poll(async () => (await fetch(`${addressOf(server)}health`)).status).toBe(200);

  const modelWith = async (key: string) => {
    const settings = { SURF_OPENAI_BASE_URL: `${addressOf(server)}v1`, SURF_OPENAI_API_KEY: key };
    return (await chooseModel({ caller: { via: 'cli', settings }, paths: { home } }, 'fixed'))!;
  };
  const [model, { signal }] = [await modelWith(KEY), new AbortController()];
  const request = {
    state: { title: 'Настройки' },
    questions: {
      target: { instructions: 'Which saves?', choices: { e3: 'Save', e30: 'Help', none: null } },
      // The model would rather write e3, which only the server's grammar keeps it from.
      other: { instructions: 'And which else?', choices: { e30: 'Help', none: null } },
    },
  };

  const { decisions, hasRealProbabilities, usage } = await model.decide(request, signal);

  expect(hasRealProbabilities).toBe(true);
  expect(decisions.target).toMatchObject({
    label: 'e3',
    probabilities: { e3: expect.closeTo(0.61), e30: expect.closeTo(0.26), none: expect.closeTo(0.13) },
  });
  expect(decisions.other).toMatchObject({ label: 'e30', probability: expect.closeTo(0.25 + 0.63 / 2) });
  expect(usage.inputTokens).toBeGreaterThan(100);
  expect(await model.write!({ instructions: 'Talk.', text: 'Hello.' }, signal)).toMatch(/^e3"e3"/);
  const images = [PNG.sync.write(new PNG({ width: 8, height: 8 }))];
  await expect(model.decide({ ...request, images }, signal)).rejects.toThrow(/image input is not supported/);
  await expect((await modelWith('wrong')).decide(request, signal)).rejects.toMatchObject({
    code: 'provider_authentication',
  });
});
