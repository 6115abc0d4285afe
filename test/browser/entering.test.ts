import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { buildSync } from 'esbuild';
import { expect } from 'vitest';
import { isFullRun } from '../support/fixtures.ts';
import { test } from './support.ts';

const PICKERS: [type: string, typed: string, value: string, refused: string][] = [
  ['date', '2027-03-14', '2027-03-14', '03/04/2027'],
  ['time', '15:30', '15:30', '3:30 PM'],
  ['datetime-local', '2027-03-14 15:30:00', '2027-03-14T15:30', '2027-03-14'],
  ['month', '2027-03', '2027-03', 'March'],
  ['week', '2027-W10', '2027-W10', '2027-W60'],
  ['color', '#FF8800', '#ff8800', 'orange'],
  ['range', '70', '70', '170'],
  ['number', '-1.5', '-1.5', '1,5'],
];

test('a date, a time, a colour or a number is entered as it was given, or refused and left alone', async ({ open }) => {
  const tab = await open(
    `<form oninput="log(event.target.value)" onsubmit="log('submit'); return false" novalidate>
    ${PICKERS.map(([type]) => `<input type="${type}">`).join('')}<button>Save</button></form>`,
  );
  for (const [type, typed, value, refused] of PICKERS) {
    const field = { target: `[type=${type}]`, diff: false };
    await tab.call('type', { ...field, text: typed, submit: type === 'date' });
    expect(await tab.evaluate('record.splice(0)')).toEqual(
      expect.arrayContaining(type === 'date' ? [value, 'submit'] : [value]),
    );
    await expect(tab.call('type', { ...field, text: refused, clear: true })).rejects.toThrow(/element_unusable.*Give/);
    await expect(tab.call('fill', { ...field, value: refused })).rejects.toThrow(/element_unusable.*Give/);
    expect(await tab.evaluate(`[document.querySelector('${field.target}').value, record]`)).toEqual([value, []]);
  }
});

test('keys follow the focus into a frame, and a list is chosen from by its words', async ({ open, web }) => {
  const inner = web.elsewhere(web.page(`<input type="date" oninput="top.postMessage(value, '*')">`));
  const tab = await open(`<script>onmessage = ({ data }) => log(data)</script><iframe src="${inner}"></iframe>
    <select onchange="log(value)"><option>Chad<option>Côte d'Ivoire<option>New Zealand<option>11<option>1</select>`);
  await tab.call('frame.switch', { index: 0 });
  await tab.call('key', { target: 'input', key: 'Shift', diff: false });
  await tab.call('frame.main');
  await tab.call('type', { text: '2027-03-14', diff: false });
  await expect.poll(tab.record).toEqual(['2027-03-14']);
  for (const text of ['côte d', '1']) await tab.call('type', { target: 'select', text, diff: false });
  await expect(tab.call('type', { target: 'select', text: 'Newark' })).rejects.toThrow('[option_not_found]');
  expect(await tab.record()).toEqual(['2027-03-14', "Côte d'Ivoire", '1']);
});

test('each character of any script comes with its key, which the page can refuse', async ({ open }) => {
  const tab = await open(`<input id="any" dir="auto" value="אב" autofocus>
    <input id="digits" onkeydown="return /\\d/.test(event.key)">
    <script>any.onkeydown = any.oninput = any.onkeyup = (event) => log([event.type, event.data ?? event.key])</script>`);
  const strokes = ['ג', 'é', 'e', '\u0301', '語', '한', 'ก', '้', 'ж', '😀', '𠮷', '👩🏽‍🚀', '🇳🇿'];
  await tab.call('type', { target: '#any', text: strokes.join('') });
  expect(await tab.record()).toEqual(
    strokes.flatMap((stroke) => {
      const key = /^.$/u.test(stroke) ? stroke : 'Process';
      return [
        ['keydown', key],
        ['input', stroke],
        ['keyup', key],
      ];
    }),
  );
  for (const key of ['ß', 'shift+a']) await tab.call('key', { key, diff: false });
  await tab.call('type', { target: '#digits', text: '1é語2' });
  expect(await tab.evaluate('[any.value, digits.value]')).toEqual([`אב${strokes.join('')}ßA`, '12']);
});

test("a mask keeps its caret, and text that a field's limit cuts is never passed over in silence", async ({ open }) => {
  const tab = await open(`<form onsubmit="log('submit'); return false"><input id="short" maxlength="3"></form>
    <input id="mask" value="__/__"><input id="one" maxlength="1" oninput="two.focus()"><input id="two" maxlength="1">
    <script>
      const toGap = () => mask.setSelectionRange(mask.value.indexOf('_'), mask.value.indexOf('_'));
      mask.onfocus = toGap;
      mask.onbeforeinput = (event) => {
        event.preventDefault();
        if (mask.value[mask.selectionStart] === '_') mask.value = mask.value.replace('_', event.data);
        toGap();
      };
    </script>`);
  await tab.call('type', { target: '#mask', text: '0327', diff: false });
  expect(await tab.surf('type #one 42')).toMatchObject({ code: 0, stderr: '' });
  await expect(tab.call('fill', { target: '#short', value: 'abcd' })).rejects.toThrow('at most 3 characters, not 4');
  expect((await tab.surf('type #short abcd')).stderr).toContain('is full at 3 characters');
  await expect(tab.call('type', { target: '#short', text: 'wxyz', clear: true, submit: true })).rejects.toThrow(
    'Enter was not pressed',
  );
  expect(await tab.evaluate('[mask.value, one.value + two.value, short.value, record]')).toEqual([
    '03/27',
    '42',
    'wxy',
    [],
  ]);
});

test('keys for an element that takes no text reach no editor beside it', async ({ open }) => {
  const tab = await open(
    `<p id="editor" contenteditable></p><p id="game" tabindex="0" onkeydown="log(event.key)">Play`,
  );
  await tab.call('type', { target: '#editor', text: 'a', diff: false });
  await tab.call('type', { target: '#game', text: 'w\té', diff: false });
  expect(await tab.evaluate('[editor.textContent, record]')).toEqual(['a', ['w', 'é']]);
});

test.runIf(isFullRun)('real editors take text in any script', async ({ open, web }) => {
  const [bundle] = buildSync({
    stdin: {
      resolveDir: import.meta.dirname,
      contents: `import { Editor } from '@tiptap/core'; import Kit from '@tiptap/starter-kit'; import Quill from 'quill';
        import { createEditor, $getRoot } from 'lexical'; import { registerPlainText } from '@lexical/plain-text';
        const [one, two, three] = document.querySelectorAll('div');
        const [tiptap, quill, lexical] = [new Editor({ element: one, extensions: [Kit] }), new Quill(two), createEditor()];
        lexical.setRootElement(three);
        registerPlainText(lexical);
        window.texts = () => [tiptap.getText({ blockSeparator: '\\n' }), quill.getText().trimEnd(),
          lexical.getEditorState().read(() => $getRoot().getTextContent())];`,
    },
    bundle: true,
    write: false,
  }).outputFiles;
  const script = web.route('/editors.js', (_, response) => response.end(bundle!.text));
  const tab = await open(`<style>div { white-space: pre-wrap }</style><div></div><div></div>
    <div id="lexical" contenteditable></div><script src="${script}"></script>`);
  const text = 'Cafe\u0301 日本語 שלום नमस्ते\n👩🏽‍🚀😀 ok';
  for (const target of ['.tiptap', '.ql-editor', '#lexical']) await tab.call('type', { target, text });
  // Quill composes accents.
  expect(await tab.evaluate('texts()')).toEqual([text, text.normalize(), text]);
});

test('a folder goes to a folder input as a browser gives it, and each input gets only what it asks for', async ({
  open,
  web,
  world,
}) => {
  const at = (path: string): string => join(world.folder, path);
  for (const path of ['notes/a.txt', 'notes/été/b.png', 'leaky/deep/.env', 'outside.txt', 'report.docx']) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), `In ${path}`);
  }
  mkdirSync(at('empty'));
  symlinkSync(at('outside.txt'), at('notes/link.txt'));
  let posted = '';
  web.route('/import', (request, response) => void textOf(request).then((body) => response.end((posted = body))));
  const tab = await open(`<form action="/import" method="post" enctype="multipart/form-data"
      onchange="log([...event.target.files].map((file) => [file.name, file.webkitRelativePath, file.type]))">
    <input id="folder" name="f" type="file" webkitdirectory><input id="one" type="file" accept="image/*, .DOCX">
    <button>Send</button></form>`);
  const upload = (target: string, paths: string[], more = {}) =>
    tab.call('upload', { target, files: paths.map(at), diff: false, ...more });

  const refused: [string, string[], RegExp][] = [
    ['#folder', ['outside.txt'], /element_unusable.*takes a folder/],
    ['#folder', ['leaky'], /sensitive_blocked.*\.env/],
    ['#folder', ['empty'], /input_unreadable.*no files/],
    ['#folder', ['notes', 'outside.txt'], /bad_usage.*one folder/],
    ['#one', ['notes'], /element_unusable.*not a folder/],
    ['#one', ['report.docx', 'notes/été/b.png'], /takes one file/],
    ['#one', ['outside.txt'], /takes image\/\*, .DOCX, not outside.txt/],
  ];
  for (const [target, paths, cause] of refused) await expect(upload(target, paths)).rejects.toThrow(cause);
  await upload('#one', ['outside.txt'], { ignore_accept: true });
  await upload('#one', ['report.docx']);
  await upload('#folder', ['notes']);
  expect(await tab.record()).toEqual([
    [['outside.txt', '', 'text/plain']],
    [['report.docx', '', expect.stringContaining('wordprocessingml')]],
    [
      ['a.txt', 'notes/a.txt', 'text/plain'],
      ['b.png', 'notes/été/b.png', 'image/png'],
    ],
  ]);
  await tab.call('click', { target: 'button', diff: false });
  await expect.poll(() => posted).toMatch(/filename="notes\/a.txt".*In notes\/a.txt.*filename="notes\/été\/b.png"/s);
});
