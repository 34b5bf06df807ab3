import { failure, messageOf, RpcError } from '../../shared/rpc/errors';

const KNOWN: Record<string, [reason: string, words: string]> = {
  ENOENT: ['not_found', 'Not found'],
  EEXIST: ['already_exists', 'Already exists'],
  EISDIR: ['is_directory', 'Is a folder, not a file'],
  ENOTDIR: ['not_directory', 'Not a folder'],
  ENOTEMPTY: ['not_empty', 'The folder is not empty'],
  EACCES: ['permission_denied', 'The system denied access'],
  EPERM: ['permission_denied', 'The system denied access'],
  EROFS: ['read_only_disk', 'The disk is read-only'],
  ENOSPC: ['disk_full', 'The disk is full'],
  EDQUOT: ['disk_full', 'The disk quota is used up'],
  ELOOP: ['link_loop', 'Too many levels of links'],
  ENAMETOOLONG: ['name_too_long', 'The name is too long'],
  EBUSY: ['busy', 'In use by another program'],
  E2BIG: ['too_large', 'The command or its environment is too long for the system'],
};

export function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | null)?.code;
}

export function isMissing(error: unknown): boolean {
  const code = errnoOf(error);
  return code === 'ENOENT' || code === 'ENOTDIR';
}

/** Words any error for a caller. `subject` replaces the path that the system named. */
export function toRpcError(error: unknown, subject?: string): RpcError {
  if (error instanceof RpcError) return error;
  const known = KNOWN[errnoOf(error) ?? ''];
  if (!known) return failure('failed', messageOf(error));
  const [reason, words] = known;
  const path = subject ?? (error as NodeJS.ErrnoException).path;
  return failure(reason, path ? `${words}: ${path}` : `${words}.`);
}
