import type { AnyTool } from '../services';
import { filesTool } from './files';
import { grepTool } from './grep';

export const searchTools: AnyTool[] = [
  filesTool,
  grepTool,
  { ...filesTool, name: 'search.find', description: 'The same as search.files.' },
];
