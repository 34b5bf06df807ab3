import './log-changes.css';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useCallback, useState } from 'react';
import type { LogRow } from '../../../shared/model/log';
import { oneLine, plural } from '../../../shared/model/text';
import { type FileChange, OWNER_ID } from '../../../shared/model/undo';
import { call } from '../../store/host';
import { useQuery } from '../../store/use-query';
import { Diff } from '../../ui/code';
import { Badge, type Tone } from '../../ui/status';
import { UndoButton } from '../../ui/undo-button';

const LOOKS: Record<FileChange['what'], { name: string; tone: Tone }> = {
  added: { name: 'Added', tone: 'success' },
  changed: { name: 'Changed', tone: 'accent' },
  removed: { name: 'Removed', tone: 'danger' },
};
const MOST_OPEN = 3;

/** The files that a call changed, each with its diff, and the ways to undo it. */
export function LogChanges({ row }: { row: LogRow }): ReactNode {
  const { id, agentId } = row;
  const load = useCallback(() => call('undo.changes', { callId: id }), [id]);
  const { count = 0, files = [] } = useQuery(load, `${row.status} ${row.changes} ${row.undone}`) ?? {};
  const canUndo = files.some(({ undone }) => !undone);
  return (
    <>
      {(canUndo || agentId !== OWNER_ID) && (
        <div className="log-undo">
          {canUndo && <UndoButton selection={{ fromCall: id, toCall: id }} />}
          {agentId !== OWNER_ID && (
            <UndoButton selection={{ fromCall: id, agentId }}>Undo all it has done since</UndoButton>
          )}
        </div>
      )}
      {count > 0 && (
        <div>
          <div className="code-label">{plural(count, 'change')}</div>
          <div className="log-changes">
            {files.map((file) => (
              <ChangedFile key={file.id} file={file} startsOpen={count <= MOST_OPEN && !file.isFolder} />
            ))}
            {count > files.length && <p className="muted">and {(count - files.length).toLocaleString('en-US')} more</p>}
          </div>
        </div>
      )}
    </>
  );
}

function ChangedFile({ file, startsOpen }: { file: FileChange; startsOpen: boolean }): ReactNode {
  const [open, setOpen] = useState(startsOpen);
  const { name, tone } = file.undone ? { name: 'Undone', tone: 'neutral' as const } : LOOKS[file.what];
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <ChevronRight />
        <code className="grow">{oneLine(file.path, 300) + (file.isFolder ? '/' : '')}</code>
        <Badge tone={tone}>{name}</Badge>
      </summary>
      {open && <FileDiff file={file} />}
    </details>
  );
}

function FileDiff({ file: { id, isFolder } }: { file: FileChange }): ReactNode {
  const diff = useQuery(useCallback(() => call('undo.diff', { changeId: id }), [id]));
  if (diff === undefined) return null;
  // The row above names the file already.
  const text = diff.replace(/^--- .*\n\+\+\+ .*\n/m, '').replaceAll('\r\n', '\n');
  if (/^@@/m.test(text)) return <Diff text={text} bare />;
  return <p className="muted">{text || (isFolder ? 'A folder.' : 'No text differs.')}</p>;
}
