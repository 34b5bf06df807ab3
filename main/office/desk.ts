import type { McpStatus } from '../../shared/model/office';
import { messageOf } from '../../shared/rpc/errors';
import type { Link } from './connection';
import { combine, mcpStatus, probeMcp, type ProjectServers, projectServers, tokensIn } from './project-mcp';
import {
  type Assignment,
  completed,
  type Delivery,
  failed,
  type FromOffice,
  projectOf,
  type Question,
  working,
} from './protocol';
import { Questions } from './questions';
import { parseStop } from './stop-phrase';
import type { Task, TaskError } from './tasks';
import type { Worker } from './worker';

interface Assigned {
  assignment: Assignment;
  task: Task;
  /** The office has closed it, and wants to hear no more. */
  withdrawn?: true;
}

const FOLDER_NAME = /^[A-Za-z0-9][A-Za-z0-9_-]{0,199}$/;
const MAX_WAITING = 1000;
const RANKS = { low: 0, medium: 1, high: 2 };
const CLOSED_STATES = ['failed', 'cancelled', 'timed_out'];

/** Deals with what the office sends during one registration. Nothing of it outlives that. */
export class Desk {
  private readonly assigned = new Map<string, Assigned>();
  private readonly questions: Questions;
  private probed = mcpStatus('waiting');

  constructor(
    private readonly worker: Worker,
    private readonly link: Link,
  ) {
    this.questions = new Questions(worker, link, (question) => this.obey(question));
    link.signal.addEventListener('abort', () => this.showMcp());
    this.showMcp();
    void this.probe();
  }

  receive(message: FromOffice): void {
    if (message.type === 'task') this.accept(message);
    else if (message.type === 'direct_message') this.questions.accept(message);
    else if (message.type === 'task_cancel') this.withdraw(message.taskId, message.reason ?? 'cancelled');
    else if (message.type === 'task_update_ack' && CLOSED_STATES.includes(message.state))
      this.withdraw(message.taskId, message.state);
  }

  /** Stops what a message orders stopped, and gives the reply. Undefined if it is no such order. */
  private obey({ message, context }: Assignment | Question): string | undefined {
    const order = parseStop(message.text, this.worker.config.name);
    if (!order) return undefined;
    const all = [...this.assigned.values()];
    const named = (id: string | undefined): Assigned[] =>
      all.filter(({ assignment }) => id && [assignment.taskId, assignment.officeTaskId].includes(id));
    const idsOf = (some: Assigned[]): string => some.map(({ assignment }) => assignment.taskId).join(', ');
    let chosen = order.scope === 'one' ? named(order.id) : all;
    if (order.scope === 'one' && chosen.length === 0)
      return order.certain ? `I have no task ${order.id} in hand.` : undefined;
    if (order.scope === 'current') {
      const running = all.filter(({ task }) => task.record.state === 'working');
      chosen = [named(context?.task?.workerTaskId), running, all].find((some) => some.length > 0) ?? [];
      if (chosen.length > 1)
        return `Nothing was stopped, because I have several tasks: ${idsOf(chosen)}. Say "stop task ID" or "stop all tasks".`;
    }
    // Waiting ones first, so that none starts in a slot that has just been freed.
    for (const { task } of chosen.toReversed())
      task.end({ code: 'TASK_STOPPED', message: 'The task was stopped by a message from the office.' });
    return chosen.length > 0 ? `Stopped: ${idsOf(chosen)}.` : 'I have no task in hand.';
  }

  private withdraw(taskId: string, reason: string): void {
    const assigned = this.assigned.get(taskId);
    if (!assigned) return;
    assigned.withdrawn = true;
    assigned.task.end({ code: 'TASK_STOPPED', message: `The office closed the task: ${reason}` });
  }

  /** Why an assignment cannot even be queued. */
  private objectionTo({ taskId, message: { text } }: Assignment): string | undefined {
    const { config, taskQueue } = this.worker;
    if (!FOLDER_NAME.test(taskId)) return 'A taskId must be 1 to 200 of A-Z, a-z, 0-9, _ and -.';
    if (!text) return 'The task has no text.';
    if (Buffer.byteLength(text) > config.maxMessageBytes)
      return `The task is over ${config.maxMessageBytes} bytes (WORKER_MAX_MESSAGE_BYTES).`;
    return taskQueue.length >= MAX_WAITING ? `This worker has ${MAX_WAITING} tasks waiting already.` : undefined;
  }

  private accept(assignment: Assignment): void {
    // A repeat must not be done twice, and a refusal of it would end the first.
    if (this.assigned.has(assignment.taskId)) return;
    const reply = this.obey(assignment);
    if (reply !== undefined) return this.link.send(completed(assignment, reply));
    const { board, tokens } = this.worker;
    const letGo = tokens.hold('TASK_TOKEN', [assignment.artifactUpload?.token, ...tokensIn(assignment.mcpServers)]);
    try {
      const objection = this.objectionTo(assignment);
      if (objection) throw new Error(objection);
      this.worker.uploads.destinationOf(assignment);
      void this.begin(assignment).finally(letGo);
    } catch (error) {
      letGo();
      this.link.send(failed(assignment, 'TASK_FAILED', messageOf(error)));
      board.note('task', `Refused ${assignment.taskId}: ${messageOf(error)}`, { failed: true });
    }
  }

  private begin(assignment: Assignment): Promise<void> {
    const { worker, link } = this;
    const { taskId, message, context, priority } = assignment;
    let delivery: Delivery | undefined;
    const onEnd = (error: TaskError | null): void => {
      this.assigned.delete(taskId);
      if (!assigned.withdrawn)
        link.send(
          error
            ? failed(assignment, error.code, error.message)
            : completed(assignment, task.record.result ?? '', delivery),
        );
      this.showMcp();
    };
    const title = context?.task?.title;
    const task = worker.tasks.add({
      taskId,
      source: 'office',
      prompt: message.text,
      title,
      within: link.signal,
      onEnd,
    });
    const assigned: Assigned = { assignment, task };
    this.assigned.set(taskId, assigned);

    const onMcp = (mcp: McpStatus): void => {
      task.update({ mcp });
      if (mcp.error) worker.board.note('mcp', mcp.error, { task: task.record.id, failed: true });
      this.showMcp();
    };
    return worker.perform(task, worker.taskQueue, RANKS[priority], async () => {
      link.send(working(assignment));
      const project = context?.project?.name ? ` for the project ${context.project.name}` : '';
      const office = {
        http: worker.http,
        projectId: projectOf(assignment),
        servers: this.serversOf(assignment, onMcp),
      };
      const prompt = `A task from the office${project}:\n\n${message.text}`;
      const archive = await worker.produce(task, { agent: worker.config.agent, office, prompt, onMcp });
      delivery = await worker.uploads.deliver(assignment, archive, task.signal);
    });
  }

  /** A task whose servers cannot be used goes on without them. */
  private serversOf({ mcpServers }: Assignment, report: (status: McpStatus) => void): ProjectServers {
    try {
      const servers = projectServers(this.worker.http, mcpServers);
      report(mcpStatus(Object.keys(servers).length > 0 ? 'connecting' : 'not supplied'));
      return servers;
    } catch (error) {
      report(mcpStatus('error', { error: messageOf(error) }));
      return {};
    }
  }

  private showMcp(): void {
    const active = combine([...this.assigned.values()].flatMap(({ task }) => task.record.mcp ?? []));
    this.worker.board.show({ mcp: this.link.signal.aborted ? mcpStatus('disconnected') : (active ?? this.probed) });
  }

  private async probe(): Promise<void> {
    const { board, uploads, http, config } = this.worker;
    const { signal } = this.link;
    const report = (kind: 'office' | 'mcp', test: string, error: string | null): void =>
      board.note(kind, `The ${test} test ${error ? `failed. ${error}` : 'passed.'}`, { failed: error !== null });
    await Promise.all([
      uploads
        .probe(signal)
        .then(() => null, messageOf)
        .then((error) => {
          if (signal.aborted) return;
          board.show({ upload: { state: error ? 'error' : 'verified', error } });
          report('office', 'upload', error);
        }),
      probeMcp(http, config.office.token, signal).then((status) => {
        if (signal.aborted) return;
        this.probed = status;
        this.showMcp();
        report('mcp', 'MCP', status.error);
      }),
    ]);
  }
}
