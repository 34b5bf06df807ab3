import { readdirSync, readFileSync } from 'node:fs';

function procFile(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

function liveProcesses() {
  return readdirSync('/proc').flatMap((name) => {
    const stat = /^\d+$/.test(name) ? procFile(name, 'stat') : '';
    const [state, parent] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!state || state === 'Z') return [];
    return [{ pid: Number(name), parent: Number(parent), command: procFile(name, 'cmdline').replaceAll('\0', ' ') }];
  });
}

export function descendantsOf(pid, all = liveProcesses()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

/** The commands of all processes whose arguments or variables name this folder, as those of a test's host do. */
export function runningIn(folder) {
  return liveProcesses()
    .filter(({ pid, command }) => command.includes(folder) || procFile(pid, 'environ').includes(folder))
    .map(({ command }) => command.slice(0, 200));
}

/** In MB: what a process holds now, and the most that it has held. */
export function memoryOf(pid) {
  const status = procFile(pid, 'status');
  const [now, peak] = ['VmRSS', 'VmHWM'].map((name) => new RegExp(`${name}:\\s+(\\d+)`).exec(status)[1] / 1024);
  return { now: Math.round(now), peak: Math.round(peak) };
}
