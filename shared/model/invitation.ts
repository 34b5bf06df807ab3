export function socketUrlOf(origin: string): string {
  return `${origin.replace('http', 'ws')}/`;
}

/** What the owner pastes into an agent that has no set-up of its own. `urls` are WebSocket addresses. */
export function invitation(urls: readonly string[], publicUrl: string | null, code: string): string {
  const addresses = publicUrl ? [socketUrlOf(publicUrl), ...urls] : urls;
  const auth = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'auth', params: { code, agentId: 'YOUR-NAME' } });
  return [
    `Work on my computer through Gangway. Open a WebSocket to ${addresses.join(' or ')} and send at once:`,
    auth,
    'Then call rpc.discover to list what you can do. If you prefer MCP, an HTTP GET of that address says how.',
  ].join('\n');
}

/** The agent that `gangway mcp` is when it is given no name. */
export const OTHER_APP = 'MCP app';
