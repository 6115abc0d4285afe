import { useEffect, useState, useTransition, type ReactNode } from 'react';
import type { Failure } from '../../base/errors.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { call, type Reply } from '../engine/api.ts';
import { Icon } from '../ui/icon.tsx';
import { fileSize } from '../format.ts';
import { bytesOf, saveFile } from '../ui/save-file.ts';
import { toast } from '../ui/toast.tsx';

type Stored = RoundView['artifacts'][number];

/** The largest image that is drawn. A larger one can be downloaded. */
const MAX_DRAWN_BYTES = 20 * 1024 * 1024;

const damaged = (name: string): Failure => ({
  code: 'artifact_missing',
  message: `This machine has no whole copy of ${name}.`,
  hint: 'Fetch it from the conversation again: surf download --url URL --output-dir DIR',
  details: {},
});

async function hashOf(content: Blob): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', await content.arrayBuffer()));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

async function fetchArtifact(id: string, { name, type, bytes, sha256 }: Stored): Promise<Reply<Blob>> {
  let content = new Blob();
  while (content.size < bytes) {
    const { output, failure } = await call('artifact', { id, sha256, offset: content.size });
    if (failure) return { failure };
    if (!output.base64) break;
    content = new Blob([content, bytesOf(output.base64)], { type: type ?? '' });
  }
  return (await hashOf(content)) === sha256 ? { output: content } : { failure: damaged(name) };
}

function Picture({ id, artifact }: { id: string; artifact: Stored }): ReactNode {
  const [address, setAddress] = useState<string>();
  // Each update of the round has a new copy of the same artifact.
  const [first] = useState(artifact);
  useEffect(() => {
    const reader = new FileReader();
    reader.addEventListener('load', () => setAddress(reader.result as string));
    void fetchArtifact(id, first).then(({ output }) => output && reader.readAsDataURL(output));
  }, [id, first]);
  return <div className="picture">{address && <img src={address} alt={artifact.label ?? artifact.name} />}</div>;
}

/** A file that came with an answer, to download. An image is also drawn. */
export function Artifact({ id, artifact }: { id: string; artifact: Stored }): ReactNode {
  const { name, kind, bytes } = artifact;
  const [isFetching, start] = useTransition();
  async function download(): Promise<void> {
    const { output, failure } = await fetchArtifact(id, artifact);
    if (failure) toast({ failure });
    else saveFile(name, output);
  }
  return (
    <li>
      {kind === 'image' && bytes <= MAX_DRAWN_BYTES && <Picture id={id} artifact={artifact} />}
      <button type="button" title={`Download ${name}`} aria-disabled={isFetching} onClick={() => start(download)}>
        <Icon name="download" /> <span className="clipped">{name}</span>{' '}
        <span className="muted">{fileSize(bytes)}</span>
      </button>
    </li>
  );
}
