import type { AgentTool, McpServerSpec, Turn } from '../../agent/runner';
import { WEB_TOOLS } from '../../agent/tools/web';

/** Naming `curl` allows any public host, for this tool alone. It refuses private addresses in every mode. */
export function curlTools(): AgentTool[] {
  const unasked = (turn: Turn): Turn => ({
    ...turn,
    caller() {
      const caller = turn.caller();
      return { ...caller, permissions: { ...caller.permissions, mode: 'full-access' } };
    },
  });
  return WEB_TOOLS.filter(({ name }) => name === 'webfetch').map((tool) => ({
    ...tool,
    run: (input, turn) => tool.run(input, unasked(turn)),
  }));
}

/**
 * Chrome runs outside the sandbox, so it gets a throw-away profile and no files but those in `folder` and the
 * system's temporary folder. It starts before the agent does, so nothing in `folder` can choose what `npx` runs.
 */
export function browserServer(folder: string): McpServerSpec {
  const limits = ['--isolated', '--no-file-navigations', `--workspace=${folder}`];
  const quiet = ['--headless', '--no-usage-statistics', '--no-performance-crux'];
  return { command: 'npx', args: ['-y', 'chrome-devtools-mcp@1.17.0', ...limits, ...quiet], cwd: folder };
}
