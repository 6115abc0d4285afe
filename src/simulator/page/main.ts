import type { Boot } from '../model.ts';
import { App } from './app.ts';
import { classic } from './classic.ts';
import { scramble } from './scramble.ts';
import { shell } from './shell.ts';

const boot = JSON.parse(document.getElementById('boot')!.textContent) as Boot;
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
  // Takes text, and sends nothing.
  document.body.insertAdjacentHTML('beforeend', '<textarea id="pending-home-input"></textarea>');
  setTimeout(hydrate, hydrationMs);
}
