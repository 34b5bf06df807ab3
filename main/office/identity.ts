import type { WorkerSummary } from '../../shared/model/office';
import { VERSION } from '../../shared/version';
import type { WorkerConfig } from './config/worker-config';

export function summaryOf({ name, description, agent, office, workspace, notes }: WorkerConfig): WorkerSummary {
  const { runner, tools, options } = agent;
  return {
    name,
    description,
    runner,
    model: options.model ?? null,
    officeUrl: office.socketUrl.href,
    workspace,
    tools,
    notes,
  };
}

function addressOf({ site }: WorkerConfig, siteUrl: string): string {
  return `${(site.publicUrl ?? siteUrl).replace(/^http/, 'ws')}/agent`;
}

/** The `worker` that the office is told of. */
export function registrationOf(config: WorkerConfig, siteUrl: string): object {
  const { name, description, skills, agent } = config;
  const { model, baseUrl } = agent.options;
  const [provider, ...rest] =
    agent.runner === 'builtin' ? (model?.split('/') ?? []) : [agent.runner, model ?? 'default'];
  return {
    name,
    description,
    url: addressOf(config, siteUrl),
    capabilities: { skills, tools: agent.tools, mcp: true, workspaceArtifacts: true },
    // Only the origin, since --base-url may hold a key.
    model: provider && { provider, name: rest.join('/'), url: baseUrl && new URL(baseUrl).origin },
  };
}

/** What anyone who can reach the worker may know of it. */
export function cardOf(config: WorkerConfig, siteUrl: string): object {
  const { name, description, skills, agent } = config;
  return {
    name,
    description,
    version: VERSION,
    url: addressOf(config, siteUrl),
    capabilities: { mcp: true, workspaceArtifacts: true, tools: agent.tools },
    defaultInputModes: ['text/plain', 'text/markdown'],
    defaultOutputModes: ['text/markdown', 'application/zip'],
    skills,
  };
}
