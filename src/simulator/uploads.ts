import { createHash, randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';

export interface Upload {
  id: string;
  /** The name as the site shows it. One that was used before gets a number. */
  name: string;
  type: string;
  bytes: number;
  sha256: string;
  /** The start of the file, for tests that attach text. */
  text: string;
}

/** What the site does with a file of some name. */
export interface UploadScript {
  /** The site has the bytes, and keeps processing them until this settles. */
  until?: Promise<unknown>;
  isRejected?: boolean;
}

const KEPT_BYTES = 64 * 1024;

/** The account's files. Only one that is ready can go with a message. */
export class Uploads {
  readonly events = new EventEmitter<{ received: [Upload] }>();
  readonly scripts = new Map<string, UploadScript>();
  private readonly files = new Map<string, { upload: Upload; given: string; isReady: boolean }>();

  begin(given: string, type: string): Upload {
    const uses = [...this.files.values()].filter((file) => file.given === given).length;
    const name = uses > 0 ? given.replace(/(\.[^.]*)?$/, `(${uses})$1`) : given;
    const upload = { id: `file_${randomUUID()}`, name, type, bytes: 0, sha256: '', text: '' };
    this.files.set(upload.id, { upload, given, isReady: false });
    return upload;
  }

  async receive(id: string, body: AsyncIterable<Buffer>): Promise<void> {
    const { upload } = this.files.get(id)!;
    const hash = createHash('sha256');
    const start: Buffer[] = [];
    for await (const chunk of body) {
      if (upload.bytes < KEPT_BYTES) start.push(chunk);
      upload.bytes += chunk.length;
      hash.update(chunk);
    }
    Object.assign(upload, { sha256: hash.digest('hex'), text: Buffer.concat(start).toString() });
    this.events.emit('received', upload);
  }

  /** Whether the file is ready, once that is decided. */
  async process(id: string): Promise<boolean> {
    const file = this.files.get(id)!;
    const script = this.scripts.get(file.given);
    await script?.until;
    return (file.isReady = !script?.isRejected);
  }

  readyAmong(ids: string[] = []): Upload[] {
    return ids.flatMap((id) => (this.files.get(id)?.isReady ? this.files.get(id)!.upload : []));
  }
}
