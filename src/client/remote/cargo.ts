import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { clientPathOf, hostPathOf, isOnHost } from '../../base/client-paths.ts';
import type { PathUse } from '../../contract/path-table.ts';
import { FOLDER_MAP } from '../../contract/tabs/folder-map.ts';
import { assertWritable } from '../paths.ts';
import { Uploads, type Space } from './space.ts';

/** Collects what a call sends and expects, as its paths are turned into the host's. */
export class Cargo {
  readonly uploads = new Uploads();

  constructor(
    readonly space: Space,
    /** The space's folder on the host. */
    readonly root: string,
  ) {}

  /** Notes a path of the client's, and returns the host's path for it. */
  add(given: string, use: PathUse): string {
    const folder = process.cwd();
    const place = { root: this.root, folder };
    if (isOnHost(given)) return hostPathOf(given, place);
    const path = clientPathOf(given, folder);
    const isAddedTo = this.noteIfAddedTo(path, given, use);
    this.note(path, isAddedTo ? { ...use, isFolder: true } : use);
    return hostPathOf(given, place);
  }

  /** Notes an output if it is a folder in which a file is to take a free name. Only this machine knows which are free. */
  noteIfAddedTo(path: string, given: string, { takesFreeName, isFolder }: PathUse): boolean {
    const isAddedTo =
      !!takesFreeName && (isFolder || /[/\\]$/.test(given) || (existsSync(path) && statSync(path).isDirectory()));
    if (!isAddedTo) return false;
    (this.space.addsTo ??= []).push(path);
    this.uploads.folders.add(path);
    return true;
  }

  private note(path: string, { path: way, isFolder, names, keepsCopies }: PathUse): void {
    if (way === 'out') {
      assertWritable(path, isFolder ? 'folder' : 'file');
      (isFolder ? this.space.folders : this.space.files).push(path);
      if (keepsCopies) (this.space.keepsCopiesIn ??= []).push(path);
    } else if (names === 'project') this.addProject(path);
    else if (!names) this.uploads.add(path);
  }

  /** Of a folder that names a project, the engine needs only the maps in it and above it, and may write its own. */
  addProject(folder: string): void {
    if (existsSync(folder)) this.uploads.folders.add(folder);
    this.space.files.push(join(folder, FOLDER_MAP));
    for (let [at, below] = [folder, '']; at !== below; [at, below] = [dirname(at), at])
      if (existsSync(join(at, FOLDER_MAP))) this.uploads.add(join(at, FOLDER_MAP));
  }
}
