/** `nonce` is eight hex digits. The underscore keeps Markdown from reading the line as a tag or a link. */
export function mintSentinel(at: number, nonce: string): string {
  const stamp = new Date(at).toISOString().replaceAll(/[-:]|\.\d+/g, '');
  return `<<<WEBGPT_DONE:${stamp}:${nonce}>>>`;
}

/** The part that survives every escaping and encoding, by which a message or a request is known as ours. */
export function nonceOf(sentinel: string): string {
  return sentinel.slice(-11, -3);
}

export function withSentinel(prompt: string, sentinel: string): string {
  return `${prompt}\n\nEnd your answer with a blank line and then this exact line: ${sentinel}`;
}

const TAIL_CHARS = 200;

/** The answer without its closing sentinel, or null if it does not end in one. Models may escape or emphasise it. */
export function beforeSentinel(answer: string, sentinel: string): string | null {
  const marker = sentinel.replaceAll(/[<>_]/g, String.raw`\\?$&`);
  const closing = new RegExp(`(?:([*_\`]{1,3})${marker}\\1|${marker})$`);
  const text = answer.trimEnd();
  const found = closing.exec(text.slice(-TAIL_CHARS));
  return found ? text.slice(0, -found[0].length).trimEnd() : null;
}
