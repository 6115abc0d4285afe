export const REDACTED = '[redacted]';

/** Words that mark a secret wherever they stand in a name. */
const SECRET_PART =
  /token|secret|passw|passphrase|credential|cookie|csrf|xsrf|signature|authorization|api.?key|access.?key|private.?key|sess(ion)?.?id/i;
/** Words that do so only on their own: `key`, but not `keyword`. */
const SECRET_WORD = /(^|_)(auth|bearer|cvc|cvv|jwt|key|otp|pass|pin|pwd|session|sid|sig|ticket)(_|$)/;

/** Whether a header, parameter or field of this name holds a secret. */
export function isSecretField(name: string): boolean {
  const words = name.replaceAll(/(?<=[a-z])(?=[A-Z])|[^A-Za-z]+/g, '_').toLowerCase();
  return SECRET_PART.test(name) || SECRET_WORD.test(words);
}

const SHAPES = [
  /(?<![\w-])eyJ[\w-]+\.[\w-]+\.[\w-]*/g,
  /(?<=\bbearer )[\w.~+/=-]{6,}/gi,
  /(?<=\bBasic )[A-Za-z0-9+/]{8,}={1,2}/g,
  /(?<=\b(?:set-)?cookie: )[^\n]+/gi,
  /(?<=:\/\/[^\s/:@]{0,200}:)[^\s/@]+(?=@)/g,
  // An OAuth code, in an address.
  /(?<=[?&#]code=)[^\s&#"']{8,}/g,
];

/** The name in `name=`, `name: ` and `"name":`, also where that JSON is inside a string. */
const NAME = /(?<![\w.%[\]-])([\w.%[\]-]{1,80})(\\?["'])?(=|[ \t]*[:=][ \t]*)/g;
const VALUE = /\\"[^"]*?(?=\\")|"(?:[^"\\]|\\.)*|'[^'\n]*|\[redacted]|[^\s&#;,"'<>{}[\]]+/y;
const FORM_PART = /(name="([^"]{1,80})"\r\n\r\n)(.*?)(?=\r\n--|$)/gs;

function withoutNamedValues(text: string, looksSecret: (value: string) => boolean): string {
  let [kept, done] = ['', 0];
  for (const { 0: label, 1: name = '', 2: isQuoted, 3: sign = '', index } of text.matchAll(NAME)) {
    if (index < done || !isSecretField(name)) continue;
    const start = (VALUE.lastIndex = index + label.length);
    const [value] = VALUE.exec(text) ?? [];
    if (!value || !looksSecret(value) || /^(true|false|null|undefined|\\?["'])$/.test(value)) continue;
    const [opening = ''] = /^\\?["']/.exec(value) ?? [];
    // A number in JSON becomes a string, so that the JSON stays whole.
    const quote = !opening && isQuoted && sign.includes(':') ? isQuoted : '';
    kept += `${text.slice(done, start)}${opening}${quote}${REDACTED}${quote}`;
    done = start + value.length;
  }
  return kept + text.slice(done);
}

/** Hides what a name or a shape marks as secret, in prose, JSON, a form's body or an address. */
export function redactTokens(text: string, looksSecret = (_value: string) => true): string {
  const shaped = SHAPES.reduce((rest, shape) => rest.replaceAll(shape, REDACTED), text);
  return withoutNamedValues(
    shaped.replaceAll(FORM_PART, (part, head: string, name: string) => (isSecretField(name) ? head + REDACTED : part)),
    looksSecret,
  );
}

/** Also hides a parameter whose value is another address with a secret in it. */
export function redactUrl(url: string): string {
  return redactTokens(url).replaceAll(/(?<==)[^&#=]*%3D[^&#]*/gi, (value) => {
    const inner = new URLSearchParams(`v=${value}`).get('v')!;
    return redactTokens(inner) === inner ? value : REDACTED;
  });
}
