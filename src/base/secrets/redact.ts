export const REDACTED = '[redacted]';

/** Words that mark a secret anywhere in a name. */
const SECRET_PART =
  /token(?!i[sz])|secret(?!ar)|passw|passphrase|credential|cookie|csrf|xsrf|signature|authorization|(api|access|app|auth|client|encryption|licen[cs]e|master|private|session|signing|ssh).?key|sess(ion)?.?id|(code|oauth).?verifier|device.?code|client.?assertion|saml.?response/i;
/** Words that mark a secret only as a whole word: `pin`, but not `spin`. */
const SECRET_WORD = /(^|_)(auth|bearer|cvc|cvv|jwt|otp|pass|pin|pwd)(_|$)/;
/** Words that are as often harmless, as in `?key=title`. */
const DOUBTFUL_WORD = /(^|_)(key|session|sid|sig|ticket)(_|$)/;
/** A harmless piece of a value: a word, a name in camel case, or a small number. */
const PLAIN_PIECE = /^(\p{Lu}?\p{Ll}{1,15}(\p{Lu}\p{Ll}{2,15})*(I[dD])?\d{0,2}|\p{Lu}{1,10}|\d{0,5})$/u;

const wordsOf = (name: string): string => name.replaceAll(/(?<=[a-z])(?=[A-Z])|[^A-Za-z]+/g, '_').toLowerCase();
const isPlain = (value: string): boolean =>
  value.split(/%[\dA-F]{2}|[\s_.,:/+\\"'-]/).every((piece) => PLAIN_PIECE.test(piece));

/** Whether a header, parameter or field of this name holds a secret. Where the name leaves a doubt, the value decides. */
export function isSecretField(name: string, value?: string): boolean {
  if (SECRET_PART.test(name) || SECRET_WORD.test(wordsOf(name))) return true;
  return DOUBTFUL_WORD.test(wordsOf(name)) && (value === undefined || !isPlain(value));
}

const SHAPES = [
  /(?<![\w-])eyJ[\w-]+\.[\w-]+\.[\w-]*/g,
  /(?<=\bbearer )[\w.~+/=-]{6,}/gi,
  /(?<=\bauthorization\\?["']?[ \t]?[:=][ \t]?\\?["']?(?:basic|token|digest|negotiate|ntlm) )[^\s"'\\]+/gi,
  // Basic credentials. Base64 differs from a word by its padding, or by a capital in the middle.
  /(?<=\bBasic )(?:[A-Za-z0-9+/]{8,}={1,2}|(?=[A-Za-z0-9+/]*\d|[a-z]+[A-Z]|[A-Z]{2})(?=[A-Z0-9]*[a-z])(?:[A-Za-z0-9+/]{4}){3,}\b)/g,
  /(?<=\b(?:set-)?cookie: )[^\n]+/gi,
  // A password in a URL, which ends at the last `@`. A port followed by a query is not one.
  /(?<=:\/\/[^\s/:@]{0,200}:)(?!\d+[?#])[^\s/"'<>]+(?=@)/g,
  // A token in place of the user name in a URL.
  /(?<=\bhttps?:\/\/)(?=[\w-]{0,40}\d)[\w-]{20,200}(?=[:@](?:[^\s/@]*@|(?<=@)))/g,
];
/** An OAuth code: in a URL, in an HTML-escaped URL, or at the start of a form's body. */
const OAUTH_CODE = /(?<=(?:^|[?&#]|&amp;)code=)[^\s&#"']{6,}/g;
/** An OAuth code in JSON. There `code` is more often an error's, so this applies only beside `authorization_code`. */
const GRANTED_CODE = /(?<="code\\?":\s?\\?")[^"\\]+/g;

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
    if (!value || !isSecretField(name, value) || !looksSecret(value)) continue;
    // The scheme before a hidden credential, such as `Bearer`, stays to say what was hidden.
    if (/^(basic|bearer)$/i.test(value) && text.startsWith(` ${REDACTED}`, start + value.length)) continue;
    if (/^(true|false|null|undefined|\\?["'])$/.test(value)) continue;
    const [opening = ''] = /^\\?["']/.exec(value) ?? [];
    // A number in JSON becomes a string, so that the JSON stays valid.
    const quote = !opening && isQuoted && sign.includes(':') ? isQuoted : '';
    kept += `${text.slice(done, start)}${opening}${quote}${REDACTED}${quote}`;
    done = start + value.length;
  }
  return kept + text.slice(done);
}

/** Hides what a name or a shape marks as secret, in prose, JSON, a form's body or an address. */
export function redactTokens(text: string, looksSecret = (_value: string) => true): string {
  const shapes = text.includes('authorization_code') ? [...SHAPES, GRANTED_CODE] : SHAPES;
  const shaped = shapes
    .reduce((rest, shape) => rest.replaceAll(shape, REDACTED), text)
    .replaceAll(OAUTH_CODE, (code) => (isPlain(code) ? code : REDACTED));
  return withoutNamedValues(
    shaped.replaceAll(FORM_PART, (part, head: string, name: string, value: string) =>
      isSecretField(name, value) ? head + REDACTED : part,
    ),
    looksSecret,
  );
}

/** Like `redactTokens`, and also hides a parameter whose value is another URL with a secret in it. */
export function redactUrl(url: string): string {
  return redactTokens(url).replaceAll(/(?<==)[^&#=]*%3D[^&#]*/gi, (value) => {
    const inner = new URLSearchParams(`v=${value}`).get('v')!;
    return redactTokens(inner) === inner ? value : REDACTED;
  });
}

/** What evidence hides besides: the rest of a secret that has punctuation in it, e-mail addresses, and long ids. */
const PERSONAL = [
  /\[redacted](?!@)[^\s"'\\]+/g,
  /[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+/g,
  /\b(?=[\w-]{0,40}\d)[\w-]{40,}/g,
];

/** Redacts a page that is saved as evidence, and so may be passed on in a bug report. */
export const redactEvidence = (text: string): string =>
  PERSONAL.reduce((rest, shape) => rest.replaceAll(shape, REDACTED), redactUrl(text));
