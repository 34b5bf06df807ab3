import type { Handlers } from '../context';

export const officeHandlers = {
  'office.start': ({ choice }, { office }) => office.start(choice),
  'office.stop': (_, { office }) => office.stop(),
  'office.tasks': ({ limit }, { office }) => office.worker.tasks.recent(limit),
  'office.task': ({ id }, { office }) => office.worker.files.describe(id),
  'office.stopTask': ({ id }, { office }) =>
    office.worker.tasks.stop(id, 'The task was stopped by the owner of this worker.'),
  'office.activity': ({ after }, { office }) => office.worker.board.linesAfter(after),
  'office.read': ({ id, path, offset }, { office }) => office.worker.files.readPiece(id, path, offset),
  'office.test': ({ prompt, settings }, { office }) => office.worker.test(prompt, settings),
} satisfies Partial<Handlers>;
