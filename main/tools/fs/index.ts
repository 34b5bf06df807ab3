import type { AnyTool } from '../services';
import { arrangeTools } from './arrange';
import { browseTools } from './browse';
import { readTool } from './read';
import { writeTools } from './write';

export const fsTools: AnyTool[] = [readTool, ...writeTools, ...browseTools, ...arrangeTools];
