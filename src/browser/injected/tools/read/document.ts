/** What a frame shows in place of a web page. */
export interface OtherDocument {
  kind: 'pdf' | 'image' | 'media';
  type: string;
  /** When it was loaded, which tells one load of an address from the next. */
  loadedAt: number;
}

/** Describes the document, unless it is a page or text. The browser shows these in viewers that hold no text. */
export function otherDocument(): OtherDocument | null {
  const type = document.contentType;
  const kinds = { pdf: /\/pdf$/, image: /^image\/(?!svg)/, media: /^(audio|video)\// };
  const [kind] = Object.entries(kinds).find(([, pattern]) => pattern.test(type)) ?? [];
  if (!kind) return null;
  return { kind: kind as OtherDocument['kind'], type, loadedAt: performance.timeOrigin };
}

/** The cause that the browser's error page gives, such as `ERR_CONNECTION_REFUSED`. Null on any other page. */
export function loadError(): string | null {
  if (location.protocol !== 'chrome-error:') return null;
  const code = document.querySelector('.error-code, #error-code')?.textContent.trim();
  // Behind its prompt for a password, the browser shows an empty error page.
  const isEmpty = document.readyState === 'complete' && !document.body?.firstChild;
  return code || (isEmpty ? 'ERR_INVALID_AUTH_CREDENTIALS' : '');
}
