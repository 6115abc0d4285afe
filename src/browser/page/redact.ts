const secrets = [
  /[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+/g,
  /\beyJ[\w-]+\.[\w-]+\.[\w-]*/g,
  /(?<=(?:token|password|secret|key|cookie)["']? ?[=:] ?["']?)[^\s"']{6,}/gi,
  /(?<=\bbearer )[\w.~+/=-]{6,}/gi,
  /\b(?=[\w-]{0,40}\d)[\w-]{40,}/g,
];

/** Hides e-mail addresses and whatever looks like a token. */
export function redact(text: string): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text);
}
