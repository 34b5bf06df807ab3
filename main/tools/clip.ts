import { z } from 'zod';
import { none } from './params';
import { type AnyTool, defineTool } from './services';

export const clipTools: AnyTool[] = [
  defineTool({
    name: 'clip.read',
    description: "Read the text on the owner's clipboard.",
    params: none,
    result: z.object({ content: z.string(), backend: z.string() }),
    plan: (_, __, { clipboard }) => ({
      summary: 'Read the clipboard',
      effects: [{ kind: 'clipboard', action: 'read' }],
      run: async () => ({ content: await clipboard.read(), backend: clipboard.backend }),
    }),
  }),

  defineTool({
    name: 'clip.write',
    description: "Put text on the owner's clipboard.",
    params: z.object({ content: z.string().max(4 * 1024 * 1024) }),
    result: z.object({ written: z.boolean(), length: z.int(), backend: z.string() }),
    plan: ({ content }, _, { clipboard }) => ({
      summary: 'Write to the clipboard',
      effects: [{ kind: 'clipboard', action: 'write' }],
      preview: () => ({ detail: content }),
      async run() {
        await clipboard.write(content);
        return { written: true, length: content.length, backend: clipboard.backend };
      },
    }),
  }),
];
