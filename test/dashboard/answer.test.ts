import { randomBytes, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { sha256 } from '../../src/base/files.ts';
import { blobPath } from '../../src/home/blobs.ts';
import { freshImage } from '../artifacts/support.ts';
import { gate, isFullRun, say } from '../support/fixtures.ts';
import { button, card, clipboardOf, downloadBy, link, test, textOf } from './fixtures.ts';

test('code is highlighted as it grows, and copied as written; no sentinel shows', async ({ world, open, prompt }) => {
  const code = 'const tag = "<img src=x>";\n\treturn 7; // seven';
  const sentinel = '<<<WEBGPT_DONE:0123abcd>>>';
  const [prose, half] = [gate(), gate()];
  const steps = [say('Plain.'), prose.pause, say(`\n\n\`\`\`js\n${code}\n\`\`\`\n\n\`\`\`nonesuch\nconst x\n\`\`\``)];
  world.site.script(prompt, {
    steps: [...steps, say(`\n\nEnd.\n\n${sentinel.slice(0, 12)}`), half.pause, say(sentinel.slice(12))],
  });
  const page = await open(`#/rounds/${await world.ask(prompt, { sentinel })}`);
  const answer = card(page, 'Answer');
  await textOf(answer).toContain('Plain.');
  expect(page.workers()).toEqual([]);

  prose.open();
  await textOf(answer).toMatch(/so far.*End\.$/);
  await textOf(answer.locator('.hljs-keyword')).toBe('const return');
  expect(await answer.locator('pre').allTextContents()).toEqual([code, 'const x']);
  await button(answer, 'Copy the code').first().click();
  await expect.poll(() => clipboardOf(page)).toBe(code);
  half.open();
  await button(answer, 'Copy the answer').waitFor();
});

test.runIf(isFullRun)('an answer’s sources, images and files are shown', async ({ world, open, prompt }) => {
  const [bytes, { products }] = [randomBytes(5_000_000), world.site];
  const answered = async (script: object, provider = 'chatgpt') => {
    const asked = `${randomUUID()} ${prompt}`;
    world.site.script(asked, script);
    return (await world.ended(await world.ask(asked, { provider }))).id;
  };
  const [cites, hasFile, hasImage] = await Promise.all([
    answered({ answer: 'High at six. [Almanac](https://almanac.example/tides)' }, 'claude'),
    answered({ answer: `Here: ${products.file('tides.bin', { bytes })}` }),
    answered({ steps: [products.image({ bytes: freshImage() })] }),
  ]);

  const source = link(await open(`#/rounds/${cites}`), 'Almanac almanac.example');
  expect(await source.getAttribute('href')).toBe('https://almanac.example/tides');

  const page = await open(`#/rounds/${hasFile}`);
  const saved = await downloadBy(button(page, 'tides.bin 5MB'));
  expect([saved.name, sha256(saved.bytes)]).toEqual(['tides.bin', sha256(bytes)]);

  writeFileSync(blobPath(world.paths, sha256(bytes)), randomBytes(bytes.length));
  await button(page, 'tides.bin 5MB').click();
  await textOf(page.getByLabel('Outcome')).toContain('no whole copy of tides.bin');
  const foreign = world.call('artifact', { id: hasImage, sha256: sha256(bytes), offset: 0 });
  await expect(foreign).rejects.toThrow('has no such file');

  const image = card(await open(`#/rounds/${hasImage}`), 'Answer').locator('img');
  await expect.poll(() => image.evaluate((img: HTMLImageElement) => img.naturalWidth)).toBeGreaterThan(0);
});
