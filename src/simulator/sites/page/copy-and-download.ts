export function copy(text: string, byCommand: boolean): void {
  if (!byCommand) return void navigator.clipboard.writeText(text);
  const field = document.body.appendChild(Object.assign(document.createElement('textarea'), { value: text }));
  field.select();
  document.execCommand('copy');
  field.remove();
}

/** Downloads a file as real pages do: by a link that is never in the document, to an address that is revoked at once. */
export async function download(path: string): Promise<void> {
  const href = URL.createObjectURL(await (await fetch(path)).blob());
  Object.assign(document.createElement('a'), { href, download: 'my-app.zip' }).click();
  URL.revokeObjectURL(href);
}
