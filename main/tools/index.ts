import { agentTools } from './agent';
import { clipTools } from './clip';
import { cryptoTools } from './crypto';
import { delegateTool } from './delegate';
import { envTools } from './env';
import { fsTools } from './fs';
import { gitTools } from './git';
import { jobTools } from './job';
import { netTools } from './net';
import { procTools } from './proc';
import { rpcTools } from './rpc';
import { searchTools } from './search';
import type { AnyTool } from './services';
import { shellTools } from './shell';
import { sysTools } from './sys';
import { terminalTools } from './terminal';
import { timeTools } from './time';
import { webTools } from './web';

/** The tool table. */
export const TOOLS: readonly AnyTool[] = [
  ...agentTools,
  delegateTool,
  ...sysTools,
  ...shellTools,
  ...jobTools,
  ...terminalTools,
  ...fsTools,
  ...procTools,
  ...netTools,
  ...webTools,
  ...gitTools,
  ...searchTools,
  ...envTools,
  ...clipTools,
  ...cryptoTools,
  ...timeTools,
  ...rpcTools,
];
