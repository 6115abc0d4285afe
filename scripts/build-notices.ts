import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

interface Package {
  name: string;
  version: string;
  license?: string;
}

function noticeOf(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license } = JSON.parse(read('package.json')) as Package;
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  return [`${name} ${version}${license ? ` (${license})` : ''}`, ...texts.map(read)].join('\n\n');
}

/** The licences of the packages that these bundled files came from. */
export function noticesFor(root: string, files: string[]): string {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file.replace('(disabled):', ''))?.[0] ?? []));
  const notices = new Set([...folders].map((folder) => noticeOf(join(root, folder))));
  const heading = 'The files in this folder include code from these packages.';
  return `${[heading, ...[...notices].toSorted()].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
