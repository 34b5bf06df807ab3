import type { TurnEvent } from '../../shared/model/conversation';
import type { McpStatus } from '../../shared/model/office';
import type { Rule } from '../../shared/model/rule';
import { failure } from '../../shared/rpc/errors';
import type { TurnOptions } from '../agent/runner';
import type { Board } from './board';
import type { AgentConfig } from './config/agent-config';
import type { OfficeServices } from './office';
import { forTurn } from './project-mcp';
import { imageTool } from './tools/image';
import { type OfficeContext, officeTools } from './tools/office';
import { browserServer, curlTools } from './tools/web';

/** One turn of an agent on the office's behalf: a task, a run in the lab, or the answer to a question. */
export interface Errand {
  agent: AgentConfig;
  office: OfficeContext;
  prompt: string;
  title: string;
  /** A real path. */
  folder: string;
  /** Null for a question, which changes nothing and leaves no conversation. */
  taskId: string | null;
  signal: AbortSignal;
  onConversation?(id: string): void;
  onMcp?(status: McpStatus): void;
}

// Older tasks keep their record, files and log rows.
const KEPT_CONVERSATIONS = 30;

const ROLE = 'You are a careful software engineer.';
const UNATTENDED = 'Nobody can answer questions or approve calls. If a call is refused, say what is left undone.';
const FOR_TASK =
  'The workspace is an empty folder for this task alone. All that you leave in it is laid over the shared project, ' +
  'so use the paths that the files should have there: app/, docs/, designs/, research/, scripts/. ' +
  'End with a Markdown report of what you did, which is delivered as output.md.';
const FOR_QUESTION = 'This is a question, not a task. Answer briefly, in Markdown. You cannot change files.';

/** Does errands with the rights that the worker's settings give, and no others: the owner's own rules do not count. */
export class Errands {
  constructor(
    private readonly name: string,
    private readonly board: Board,
    private readonly services: OfficeServices,
  ) {}

  /** Gives the agent's last words. Afterwards nothing that it started is left running. */
  async run(errand: Errand): Promise<string> {
    const { conversations, trees } = this.services;
    const { agent, folder, taskId, signal } = errand;
    const { id } = conversations.create({ runner: agent.runner, workspace: folder, origin: 'office' }, errand.title);
    try {
      errand.onConversation?.(id);
      const { outcome, text, error } = await conversations.run(id, errand.prompt, this.optionsFor(errand));
      signal.throwIfAborted();
      if (outcome === 'natural') return text;
      if (outcome === 'stopped') throw failure('stopped', 'The work was stopped by the owner of this worker.');
      const spent = `The agent used up its ${agent.options.maxIterations} turns (WORKER_MAX_TURNS) before it finished.`;
      throw failure(outcome, error ?? spent);
    } finally {
      await conversations.release(id);
      if (taskId !== null) await trees.forget(folder);
      await this.prune(taskId === null ? [id] : []);
    }
  }

  private optionsFor(errand: Errand): TurnOptions {
    const { agent, office, folder, taskId, signal } = errand;
    const { instructions, ...more } = agent.prompts;
    // Full access for the app's other agents is none for the office's.
    const usualMode = this.services.events.state.defaultMode === 'read-only' ? 'read-only' : 'auto';
    const browser = taskId !== null &&
      agent.tools.includes('chrome_devtools') && { chrome_devtools: browserServer(folder) };
    const mcpServers = { ...browser, ...agent.options.mcpServers };
    const ownTools = [...officeTools(office), imageTool(agent.image)].filter(({ name }) => agent.tools.includes(name));
    const serverRules = Object.keys(mcpServers).map((name): Rule => ({ kind: 'tool', name: `${name}/*` }));
    const who = `You are ${this.name}, a worker of an AI Agent Office. It is ${new Date().toDateString()}. Your workspace is ${folder}.`;
    const isBuiltin = agent.runner === 'builtin';
    const added = [
      isBuiltin ? '' : instructions,
      who,
      taskId ? FOR_TASK : FOR_QUESTION,
      UNATTENDED,
      ...Object.values(more),
    ];
    return {
      ...agent.options,
      label: `Office: ${taskId ?? 'a question'}`,
      unattended: true,
      isolated: true,
      mode: taskId ? (agent.options.mode ?? usualMode) : 'read-only',
      rules: [...agent.hosts, ...serverRules],
      // Claude Code and Codex depend on their own.
      system: isBuiltin ? (instructions ?? ROLE) : undefined,
      appendSystem: added.filter(Boolean).join('\n\n'),
      extraTools: agent.tools.includes('curl') ? [...ownTools, ...curlTools()] : ownTools,
      mcpServers: { ...forTurn(office.servers, (status) => errand.onMcp?.(status)), ...mcpServers },
      signal,
      onEvent: this.narrator(taskId),
    };
  }

  private narrator(task: string | null): (event: TurnEvent) => void {
    const running = new Set<string>();
    return (event) => {
      if (event.type === 'step-start') this.board.note('model', 'Asking the model', { task });
      if (event.type === 'notice')
        this.board.note('model', [event.title, event.text].filter(Boolean).join(': '), { task });
      if (event.type !== 'tool') return;
      const { callId, tool, title, status, output } = event.card;
      if (!running.has(callId)) this.board.note('tool', `${tool} ${title}`, { task });
      if (status === 'error') this.board.note('tool', `${tool} failed: ${output}`, { task, failed: true });
      if (status === 'running') running.add(callId);
      else running.delete(callId);
    };
  }

  private async prune(also: string[]): Promise<void> {
    const { conversations, events } = this.services;
    const idle = Object.values(events.state.conversations).filter(({ origin, turn }) => origin === 'office' && !turn);
    const old = idle.map(({ id }) => id).slice(0, -KEPT_CONVERSATIONS);
    // Another errand may have got there first.
    await Promise.allSettled([...new Set([...also, ...old])].map((id) => conversations.remove(id)));
  }
}
