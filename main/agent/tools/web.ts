import { z } from 'zod';
import { failure } from '../../../shared/rpc/errors';
import type { FetchedPage } from '../../tools/web';
import { MAX_REDIRECTS } from '../../tools/web/page';
import { type AgentTool, agentTool, callMethod, type Turn } from '../runner';

const search = z.object({ query: z.string(), numResults: z.int().nullish().describe('8 by default, and 20 at most.') });

async function find(query: string, count: number | null | undefined, turn: Turn): Promise<string> {
  return (await callMethod<{ results: string }>(turn, 'web.search', { query, count: count ?? undefined })).results;
}

export const WEB_TOOLS: AgentTool[] = [
  agentTool({
    name: 'webfetch',
    description: 'Read a page of the public web as Markdown. Private and local addresses are refused.',
    input: z.object({ url: z.string(), format: z.enum(['markdown', 'text', 'html']).nullish() }),
    readOnly: true,
    title: ({ url }) => url,
    async run({ url, format }, turn) {
      // Each new host is a call of its own, so that the owner is asked about it.
      for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
        const page = await callMethod<FetchedPage>(turn, 'web.fetch', {
          url,
          format: format === 'html' ? format : undefined,
        });
        if (!page.redirect)
          return `${hops > 0 ? `[From ${page.url}]\n` : ''}${page.content}${page.truncated ? '\n[The page goes on]' : ''}`;
        url = page.redirect;
      }
      throw failure('redirect_loop', `It redirected more than ${MAX_REDIRECTS} times.`);
    },
  }),
  agentTool({
    name: 'websearch',
    description: 'Search the web. Gives titles, addresses and excerpts.',
    input: search,
    readOnly: true,
    title: ({ query }) => query,
    run: ({ query, numResults }, turn) => find(query, numResults, turn),
  }),
  agentTool({
    name: 'codesearch',
    description: "Search the web for a library's or an API's documentation and examples. For the workspace, use grep.",
    input: search,
    readOnly: true,
    title: ({ query }) => query,
    run: ({ query, numResults }, turn) => find(`${query} documentation code example`, numResults, turn),
  }),
];
