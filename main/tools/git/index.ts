import type { AnyTool } from '../services';
import { readTools } from './read';
import { writeTools } from './write';

export const gitTools: AnyTool[] = [...readTools, ...writeTools];
