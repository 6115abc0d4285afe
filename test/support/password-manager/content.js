// Puts its own page in a frame, as a password manager shows its menu. The cookie `menu` says when.
const when = () => /\bmenu=(\w+)/.exec(document.cookie)?.[1];
let menu;

function show() {
  menu?.remove();
  const frame = Object.assign(document.createElement('iframe'), { src: chrome.runtime.getURL('menu.html') });
  frame.style.cssText = 'position:fixed;top:0;right:0;width:20px;height:20px';
  menu = when() === 'load' ? frame : document.createElement('password-menu');
  if (menu !== frame) menu.attachShadow({ mode: 'closed' }).append(frame);
  document.documentElement.append(menu);
}

function hide() {
  menu?.remove();
  menu = undefined;
}

const on = (type, act) => document.addEventListener(type, () => when() === type && act(), true);
for (const type of ['focusin', 'mousedown', 'click']) on(type, () => (type === 'focusin' || !menu) && show());
document.addEventListener('focusout', () => when() === 'focusin' && hide());
addEventListener('show-menu', show);
addEventListener('hide-menu', hide);
if (when() === 'load') show();
// It puts back a menu that the page has removed and, if told to, makes a new one all the time.
setInterval(() => (when() === 'always' || menu?.isConnected === false) && show(), 100);
