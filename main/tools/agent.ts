import { z } from 'zod';
import { LEVELS } from '../../shared/model/chat';
import { URGENCIES } from '../../shared/model/notice';
import { waitUntil } from '../core/signals';
import { none, timeoutMs } from './params';
import { type AnyTool, defineTool } from './services';

const MINUTE = 60_000;
const text = z.string().min(1).max(100_000);

export const agentTools: AnyTool[] = [
  defineTool({
    name: 'agent.whoami',
    description: 'Who you are here, and what you may do.',
    talks: true,
    params: none,
    result: z.object({
      agentId: z.string(),
      serverId: z.string(),
      mode: z.string(),
      workspace: z.string(),
      paused: z.boolean(),
    }),
    plan: (_, { label, permissions, workspace }, { serverId, events }) => ({
      summary: 'Look up its own identity',
      effects: [],
      run: () => ({
        agentId: label,
        serverId,
        mode: permissions.mode,
        workspace: workspace.root,
        paused: events.state.paused,
      }),
    }),
  }),

  defineTool({
    name: 'agent.list',
    description: 'The agents that are connected.',
    talks: true,
    params: none,
    result: z.object({ agents: z.array(z.object({ agentId: z.string(), connectedAt: z.number() })), count: z.int() }),
    plan: (_, __, { events }) => ({
      summary: 'List the connected agents',
      effects: [],
      run() {
        const agents = Object.values(events.state.agents).flatMap(({ label, connectedAt }) =>
          connectedAt === null ? [] : [{ agentId: label, connectedAt }],
        );
        return { agents, count: agents.length };
      },
    }),
  }),

  defineTool({
    name: 'agent.message',
    description: "Write to the owner's Chat, in Markdown. The message is kept even if nobody is watching.",
    talks: true,
    params: z.object({ text, level: z.enum(LEVELS).default('info') }),
    result: z.object({
      delivered: z.boolean(),
      timestamp: z.number(),
      attended: z.boolean().describe('Whether the owner has the tray app, a panel or a terminal open.'),
    }),
    plan: ({ text, level }, { agentId }, { chat, events }) => ({
      summary: `Say: ${text}`,
      effects: [],
      run: () => ({
        delivered: true,
        timestamp: chat.post(agentId, { kind: 'message', text, level }).time,
        attended: events.attended,
      }),
    }),
  }),

  defineTool({
    name: 'agent.ask',
    description: 'Ask the owner a question and wait for the answer. If none comes in time, `response` is the default.',
    talks: true,
    params: z.object({
      prompt: text,
      defaultResponse: z.string().max(10_000).nullish(),
      timeoutMs: timeoutMs(5 * MINUTE, 30 * MINUTE),
    }),
    result: z.object({ answered: z.boolean(), response: z.string(), timedOut: z.boolean() }),
    plan: ({ prompt, defaultResponse = null, timeoutMs }, caller, { chat }) => ({
      summary: `Ask: ${prompt}`,
      effects: [],
      async run() {
        const response = await chat.ask(caller, prompt, defaultResponse, timeoutMs);
        const answered = response !== undefined;
        return { answered, response: response ?? defaultResponse ?? '', timedOut: !answered };
      },
    }),
  }),

  defineTool({
    name: 'agent.notify',
    description: 'Show a desktop notification. It is kept in Chat too.',
    talks: true,
    params: z.object({
      title: z.string().max(1000).default(''),
      body: text,
      urgency: z.enum(URGENCIES).default('normal'),
    }),
    result: z.object({ shown: z.boolean(), backend: z.string().nullable(), error: z.string().nullable() }),
    plan: ({ title, body, urgency }, { agentId, label }, { chat, notices }) => ({
      summary: `Notify: ${title || body}`,
      effects: [],
      run() {
        chat.post(agentId, { kind: 'notification', title, text: body });
        // The label leads, so that an agent's words cannot pass for Gangway's own.
        const heading = title ? `${label}: ${title}` : label;
        return notices.show(`notify ${agentId}`, {
          title: heading,
          body,
          urgency,
          destination: { pane: 'chat', id: agentId },
        });
      },
    }),
  }),

  defineTool({
    name: 'agent.progress',
    description: 'Show the owner what you are doing and how far along you are.',
    talks: true,
    params: z.object({
      status: z.string().max(1000).nullish(),
      percent: z.number().nullish().describe('Clamped to 0–100.'),
    }),
    result: z.object({ updated: z.boolean() }),
    plan: ({ status = null, percent = null }, { agentId }, { agents }) => ({
      summary: status ? `Report progress: ${status}` : 'Report progress',
      effects: [],
      run() {
        agents
          .get(agentId)
          .setProgress({ status, percent: percent === null ? null : Math.min(100, Math.max(0, percent)) });
        return { updated: true };
      },
    }),
  }),

  defineTool({
    name: 'agent.inbox',
    description: 'Take what the owner has written to you. Each message is given once.',
    talks: true,
    params: z.object({
      waitMs: timeoutMs(0, 30 * MINUTE).describe('How long to wait for a first message: at most 30 minutes.'),
    }),
    result: z.object({ messages: z.array(z.object({ text: z.string(), timestamp: z.number() })) }),
    plan: ({ waitMs }, { agentId, signal }, { chat }) => ({
      summary: 'Check for messages',
      effects: [],
      async run() {
        const messages = chat.takeInbox(agentId);
        if (messages.length > 0 || waitMs === 0) return { messages };
        await waitUntil<void>(waitMs, signal, (settle) => chat.watchInbox(agentId, settle));
        return { messages: chat.takeInbox(agentId) };
      },
    }),
  }),
];
