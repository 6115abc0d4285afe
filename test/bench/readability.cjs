// The baseline of `surf fetch`: prints the article at each address, as the README of Readability shows how to.
const { Readability } = require('@mozilla/readability');
const { JSDOM, VirtualConsole } = require('jsdom');

async function articleAt(url) {
  const html = await (await fetch(url)).text();
  const { window } = new JSDOM(html, { url, virtualConsole: new VirtualConsole() });
  return new Readability(window.document).parse()?.textContent ?? '';
}

void Promise.all(process.argv.slice(2).map(articleAt)).then((texts) => console.log(JSON.stringify(texts)));
