const MAX_LISTED = 20;

/** A path from the root (two parts or more), a home folder, a drive or `file:`, but not within a word or URL. */
const LOCAL_PATH = /(?<![\w:/.~<*)\]}-])(?:(?:file:\/\/|~|\/[\w.@+-]+)(?:\/[\w.@+-]+)+|[A-Z]:(?:\\[\w.@+-]+)+)/g;

/** The paths in a prompt that ChatGPT would have no way to open. */
export function localPathsIn(prompt: string): string[] {
  const paths = (prompt.match(LOCAL_PATH) ?? []).map((path) => path.slice(0, 300).replace(/\.+$/, ''));
  return [...new Set(paths)].slice(0, MAX_LISTED);
}
