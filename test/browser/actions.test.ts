import { expect } from 'vitest';
import { test } from './support.ts';

test('a click is trusted, reaches a button far down a hidden tab, and reports what changed', async ({ open }) => {
  const tab = await open(
    `<p id="out">Unsaved</p><button style="margin-top:9000px" onclick="log(event.isTrusted); out.textContent = 'Saved'">Save</button>`,
  );
  const { stdout } = await tab.surf('click text=Save');
  expect(stdout).toBe('succeeded: Clicked button "Save".\n- "Unsaved"\n+ "Saved"\n');
  expect(await tab.record()).toEqual([true]);
  expect(await tab.call('click', { selector: 'button' })).toMatchObject({ verdict: 'uncertain', changes: [] });
});

test('a click under an overlay, on a disabled button or on one of several does nothing and says why', async ({
  open,
}) => {
  const tab =
    await open(`<body onclick="log('click')"><button id="under">Pay</button><button id="off" disabled>Off</button>
    <div id="veil" style="position:fixed;inset:0">Cookies?</div>`);
  const covered = await tab.surf('click #under');
  expect(covered).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^\[element_covered].*div#veil "Cookies\?"/),
  });
  await expect(tab.call('click', { target: '#off' })).rejects.toThrow('button "Off" is disabled');
  await expect(tab.call('click', { target: 'button' })).rejects.toThrow(
    /ambiguous_element.*e1 button "Pay", e2 button "Off"/,
  );
  await expect(tab.call('click', { target: 'Pay now!' })).rejects.toThrow(/bad_usage.*text=WORDS/);
  expect(await tab.record()).toEqual([]);
});

test('a script may be an expression, statements or a body, and its output is capped', async ({ open }) => {
  const tab = await open('<title>Here</title><script>var own = 7</script>');
  const value = async (code: string) => (await tab.call('js', { code })).value;
  expect(await value('return document.title')).toBe('Here');
  expect(await value('{ own }')).toEqual({ own: 7 });
  for (const _ of [1, 2]) expect(await value('const twice = own * 2; twice')).toBe(14);
  expect(await value('const late = await Promise.resolve([1n]); return late // done')).toEqual(['1']);
  expect(await value('log(1)')).toBe(null);
  await expect(value('log(2); missing()')).rejects.toThrow('[script_failed] The script threw ReferenceError: missing');
  await expect(value('log(3) }')).rejects.toThrow('does not parse');
  expect(await tab.record()).toEqual([1, 2]);
  const { stdout } = await tab.surf('eval -', { stdin: `'é'.repeat(40000)` });
  expect(stdout).toMatch(/^é{25000}\n\[Cut at byte 50000 of 80000.*--offset 50000/);
});

test('go loads a page, a link is followed, and history leads back and forward', async ({ open, web }) => {
  const tab = await open('Start');
  const last = web.page('Last');
  const first = web.page(`<a href="${last}">On</a>`);
  expect(await tab.call('go', { url: first })).toMatchObject({ verdict: 'succeeded', url: first });
  expect(await tab.call('click', { target: 'a' })).toMatchObject({ verdict: 'succeeded', url: last });
  expect(await tab.call('back')).toMatchObject({ verdict: 'succeeded', url: first });
  expect(await tab.call('js', { code: 'document.body.innerText' })).toMatchObject({ value: 'On' });
  await tab.call('forward');
  expect(await tab.evaluate('location.href')).toBe(last);
  await expect(tab.call('forward')).rejects.toThrow('no later page');
  await expect(tab.call('go', { url: 'javascript:log(1)' })).rejects.toThrow('[bad_usage]');
  await expect(tab.call('go', { url: 'unmapped.test' })).rejects.toThrow(/navigation_failed.*ERR_NAME_NOT_RESOLVED/);
  expect(await tab.call('go', { url: web.elsewhere(last) })).toMatchObject({ verdict: 'succeeded' });
});
