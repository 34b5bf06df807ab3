import { engines, version } from '../package.json';

export const VERSION: string = version;
export const OLDEST_NODE: number = parseInt(engines.node.replace('>=', ''));
