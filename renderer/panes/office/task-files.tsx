import { Download } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { TaskDetail, TaskFiles } from '../../../shared/model/office';
import { oneLine, plural } from '../../../shared/model/text';
import { messageOf } from '../../../shared/rpc/errors';
import { call } from '../../store/host';
import { reportError } from '../../store/toasts';
import { Button, IconButton } from '../../ui/button';
import { CodeBlock } from '../../ui/code';
import { download } from '../../ui/download';
import { Section } from '../../ui/layout';

const MOST_LISTED = 300;
const MOST_TEXT_BYTES = 200_000;
const MOST_PICTURE_BYTES = 20_000_000;
const PICTURE = /\.(png|jpe?g|gif|webp)$/i;

async function fetchFile(id: string, path: string | null): Promise<Blob> {
  const pieces: BlobPart[] = [];
  for (let offset: number | null = 0; offset !== null;) {
    const piece: { base64: string; next: number | null } = await call('office.read', { id, path, offset });
    pieces.push(Uint8Array.from(atob(piece.base64), (character) => character.charCodeAt(0)));
    offset = piece.next;
  }
  return new Blob(pieces, { type: 'application/octet-stream' });
}

function save(id: string, path: string | null): void {
  fetchFile(id, path).then((content) => download(path?.split('/').at(-1) ?? `${id}.zip`, content), reportError);
}

function formatSize(bytes: number): string {
  return bytes < 1000
    ? `${bytes} B`
    : bytes < 1e6
      ? `${Math.round(bytes / 1000)} kB`
      : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** A picture is drawn on a canvas and anything else is shown as text, so nothing that an agent made can run. */
function Preview({ id, path, size }: { id: string; path: string; size: number }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [shown, setShown] = useState<{ text?: string; problem?: string }>({});
  const isPicture = PICTURE.test(path);
  const tooLarge = size > (isPicture ? MOST_PICTURE_BYTES : MOST_TEXT_BYTES);
  useEffect(() => {
    async function show(content: Blob): Promise<void> {
      if (isPicture) {
        const bitmap = await createImageBitmap(content);
        if (!canvas.current) return;
        Object.assign(canvas.current, { width: bitmap.width, height: bitmap.height });
        return canvas.current.getContext('bitmaprenderer')?.transferFromImageBitmap(bitmap);
      }
      const text = await content.text();
      setShown(text.includes('\0') ? { problem: 'This is not a text file.' } : { text: text.replaceAll('\r\n', '\n') });
    }
    if (!tooLarge)
      fetchFile(id, path)
        .then(show)
        .catch((error: unknown) => setShown({ problem: messageOf(error) }));
  }, [id, path, size, isPicture, tooLarge]);

  if (tooLarge || shown.problem) return <p className="muted">{shown.problem ?? 'It is too large to show here.'}</p>;
  if (isPicture) return <canvas ref={canvas} aria-label={`Picture ${path}`} />;
  return shown.text === undefined ? null : <CodeBlock text={shown.text} />;
}

export function TaskFileList({ task: { id, files, withheld, archive } }: { task: TaskDetail & TaskFiles }): ReactNode {
  const [open, setOpen] = useState<string>();
  return (
    <Section title="Files">
      <ul className="card office-list" aria-label="Files">
        {files.slice(0, MOST_LISTED).map(({ path, size }) => (
          <li key={path}>
            <button
              type="button"
              aria-expanded={open === path}
              onClick={() => setOpen(open === path ? undefined : path)}
            >
              <span className="grow truncate">{oneLine(path, 300)}</span>
              <span className="muted">{formatSize(size)}</span>
            </button>
            <IconButton icon={Download} label={`Download ${oneLine(path, 300)}`} onClick={() => save(id, path)} />
            {open === path && (
              <div className="office-preview">
                <Preview id={id} path={path} size={size} />
              </div>
            )}
          </li>
        ))}
        {withheld.slice(0, MOST_LISTED).map(({ path, reason }) => (
          <li key={path} className="office-withheld muted">
            <span className="grow truncate">{oneLine(path, 300)}</span>
            Withheld: {reason}
          </li>
        ))}
      </ul>
      {files.length > MOST_LISTED && <p className="muted">And {plural(files.length - MOST_LISTED, 'more file')}.</p>}
      {archive && (
        <div>
          <Button icon={Download} onClick={() => save(id, null)}>
            Download the ZIP ({formatSize(archive.size)})
          </Button>
        </div>
      )}
    </Section>
  );
}
