const ASK_TO_LEAVE = 'If it needs more, run it again with sandbox: false, which asks the owner.';

const SIGNS: [RegExp, string][] = [
  [
    /read-only file system|EROFS|(device or )?resource busy|EBUSY|could not (write|lock|commit) config/i,
    'Only the workspace can be changed, less its secret files and what runs later outside (.git/config, hooks, .envrc).',
  ],
  [
    /network is unreachable|ENETUNREACH|could not resolve|name resolution|EAI_AGAIN|ENOTFOUND|ECONNREFUSED|connection refused|failed to connect/i,
    'The only network there is the HTTP proxy in $HTTPS_PROXY, so ssh and direct connections fail.',
  ],
  [
    /permission denied|not permitted|EACCES|EPERM|sudo:|docker\.sock|open display/i,
    'It has no privileges or sockets there.',
  ],
  [/no such file or directory|ENOENT/i, 'Outside the workspace it sees only the system and the toolchains.'],
];

/** What to tell an agent whose command failed in a way that the sandbox could have caused. */
export function hintFor(output: string, writable: boolean): string | undefined {
  const index = SIGNS.findIndex(([sign]) => sign.test(output));
  if (index === -1) return undefined;
  if (!writable)
    return 'This ran in the sandbox, with the workspace read-only because the owner has switched off writing.';
  return `This ran in the sandbox. ${SIGNS[index]?.[1]} ${ASK_TO_LEAVE}`;
}
