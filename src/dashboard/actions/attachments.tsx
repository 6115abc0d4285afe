import type { DOMAttributes, ReactNode } from 'react';
import { errorOf } from '../../base/errors.ts';
import { mintRoundId } from '../../contract/ids.ts';
import { assertAttachable } from '../../contract/rounds/attachments.ts';
import { call } from '../engine/api.ts';
import { fileSize } from '../format.ts';
import { Icon, IconButton } from '../ui/icon.tsx';
import type { Attachment } from './draft.ts';

const CHUNK_BYTES = 3 * 1024 * 1024;

const base64Of = (blob: Blob): Promise<string> =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener('load', () => resolve((reader.result as string).split(',').at(-1)!));
    reader.addEventListener('error', () => reject(reader.error));
    reader.readAsDataURL(blob);
  });

/** Copies a file to the engine, which also looks for secrets in it. Throws a `SurfError` if it cannot be attached. */
export async function upload(file: File): Promise<Attachment> {
  const { name, size } = file;
  assertAttachable(name, size);
  const draft = mintRoundId();
  for (let offset = 0; offset < size; offset += CHUNK_BYTES) {
    const base64 = await base64Of(file.slice(offset, offset + CHUNK_BYTES)).catch(() => {
      throw errorOf({
        code: 'input_unreadable',
        message: `${name} cannot be read. If it is a folder, attach an archive of it.`,
      });
    });
    const { failure } = await call('stash', { draft, offset, base64 });
    if (failure) throw errorOf(failure);
  }
  const { output, failure } = await call('stash', { draft, offset: size, scan_as: name });
  if (failure) throw errorOf(failure);
  return { name, ...output.stored!, secret: output.secret };
}

/** The handlers of a form or a dialog that takes dropped and pasted files. */
export const takingFiles = (attach: (picked: File[]) => void): DOMAttributes<HTMLElement> => ({
  onDragOver: (event) => event.dataTransfer.types.includes('Files') && event.preventDefault(),
  onDrop(event) {
    if (event.dataTransfer.files.length === 0) return;
    event.preventDefault();
    attach([...event.dataTransfer.files]);
  },
  // Cells from a spreadsheet come as text and as a picture, of which the text is meant.
  onPaste: ({ clipboardData: pasted }) => !pasted.getData('text') && attach([...pasted.files]),
});

interface AttachmentsProps {
  files: Attachment[];
  isUploading: boolean;
  onPick: (picked: File[]) => void;
  onChange: (files: Attachment[]) => void;
}

export function Attachments({ files, isUploading, onPick, onChange }: AttachmentsProps): ReactNode {
  const allow = (file: Attachment, isAllowed: boolean): void =>
    onChange(files.map((one) => (one === file ? { ...one, isAllowed } : one)));
  return (
    <>
      {files.length > 0 && (
        <ul className="rows preview files" aria-label="Files">
          {files.map((file) => (
            <li key={`${file.name} ${file.hash}`}>
              <div className="grow">
                <p className="clipped">{file.name}</p>
                {file.secret && (
                  <label className="check warn toned">
                    <input
                      type="checkbox"
                      checked={!!file.isAllowed}
                      onChange={({ target }) => allow(file, target.checked)}
                    />
                    It {file.secret}. Send it anyway
                  </label>
                )}
              </div>
              <span className="muted small">{fileSize(file.bytes)}</span>
              <IconButton
                icon="close"
                label={`Remove ${file.name}`}
                onClick={() => onChange(files.filter((one) => one !== file))}
              />
            </li>
          ))}
        </ul>
      )}
      <div className="line">
        <label className="button picker">
          <Icon name="plus" /> Attach files
          <input
            type="file"
            multiple
            className="unseen"
            onChange={({ target }) => {
              onPick([...target.files!]);
              // Or picking the same file again would be no change.
              target.value = '';
            }}
          />
        </label>
        <output className="muted small">{isUploading ? 'Copying…' : 'or drop or paste them here'}</output>
      </div>
    </>
  );
}
