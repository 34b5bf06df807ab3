// The conformance suite imports fs.globSync, which Node 20 lacks, for a report that the tests never ask for.
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

const STAND_IN = 'data:text/javascript,export * from "node:fs"; export const globSync = undefined;';

export function resolve(specifier, context, next) {
  const wanted = specifier === 'fs' && context.parentURL.includes('/conformance/dist/');
  return next(wanted ? STAND_IN : specifier, context);
}

if (isMainThread) register(import.meta.url);
