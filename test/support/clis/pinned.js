import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';

export const PEERS = {
  claude: { name: '@anthropic-ai/claude-code', version: '2.1.358' },
  codex: { name: '@openai/codex', version: '0.177.4' },
  conformance: { name: '@modelcontextprotocol/conformance', version: '0.1.16' },
  gemini: { name: '@google/gemini-cli', version: '0.72.0' },
};

// From the account, because tests replace HOME.
const cache = process.env.TEST_CLIS_CACHE ?? join(userInfo().homedir, '.cache', 'gangway-test-clis');

export function folderOf(peer) {
  return join(cache, `${peer}-${PEERS[peer].version}`);
}

export function isInstalled(peer) {
  return existsSync(join(folderOf(peer), 'installed'));
}
