const times = (count: number, part: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => part(at)).join('');
const sentence = (at: number) => `Sentence ${at} says, at some length, what the harbour looked like that morning.`;
const page = (body: string) =>
  `<!doctype html><title>Harbour</title><meta property="og:type" content="article"><body>${body}<p>The end.</p>`;

/** Pages of a given number of parts, in the shapes on which HTML libraries take quadratic time. Each ends the same. */
export const shapes: Record<string, (count: number) => string> = {
  paragraphs: (count) => page(times(count, (at) => `<p>${sentence(at)}</p>`)),
  'deep nesting': (count) => page(times(count, (at) => `<div>${sentence(at)}`) + '</div>'.repeat(count)),
  'a long table': (count) =>
    page(`<table><tr><th>No.<th>Note${times(count, (at) => `<tr><td>${at}<td>${sentence(at)}`)}</table>`),
  'a long list': (count) => page(`<ol>${times(count, (at) => `<li>${sentence(at)}`)}</ol>`),
  'many links': (count) => page(`<p>${times(count, (at) => `${sentence(at)} <a href="/${at}">Link ${at}</a> `)}</p>`),
};
