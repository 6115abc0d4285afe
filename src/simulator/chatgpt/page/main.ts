import type { PageData } from '../page-data.ts';
import { App } from './app.ts';
import { classic } from './classic.ts';
import { scramble } from '../../page/scramble.ts';
import { shell } from './shell.ts';

const boot = JSON.parse(document.getElementById('boot')!.textContent) as PageData;
const { skin, hydrationMs, redesigned } = boot.conditions;

function hydrate(): App {
  document.getElementById('pending-home-input')?.remove();
  return new App(boot, { shell, classic }[skin]);
}

if (boot.conditions.scramble !== null) scramble(boot.conditions.scramble);
if (redesigned)
  document.body.insertAdjacentHTML(
    'beforeend',
    '<nav>someone@example.com</nav><p>Signed in as someone@example.com</p><input type="password" value="correct-horse-9"><canvas></canvas>',
  );
else if (hydrationMs === 0) hydrate();
else {
  // This placeholder takes text, and sends nothing.
  document.body.insertAdjacentHTML('beforeend', '<textarea id="pending-home-input"></textarea>');
  setTimeout(hydrate, hydrationMs);
}
