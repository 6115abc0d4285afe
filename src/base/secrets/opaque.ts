const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;
const LONG_PIECE = /(?<![a-z\d])(?:(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16}|\d{24})/i;
const RUN = /[\w+-]{10,}/g;

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** Words change between letters and digits, or from small letters to capitals, much less often than a token does. */
function isJumbled(run: string): boolean {
  const withDigits = count(run, /[a-z](?=\d)|\d(?=[a-z])/gi);
  const changes = withDigits + count(run, /[a-z](?=[A-Z])|[A-Z](?=[A-Z][a-z])/g);
  return changes >= 4 && changes >= run.length / (withDigits > 0 ? 6 : 4);
}

/** Whether a text has a part that looks random. Nothing tells such an id from a token, so both count. */
export const hasOpaquePart = (text: string): boolean =>
  UUID.test(text) || LONG_PIECE.test(text) || /[a-z]{32}/i.test(text) || (text.match(RUN) ?? []).some(isJumbled);
