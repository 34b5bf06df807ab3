import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { isSecretFile } from '../../core/file-kinds';
import { globMatcher, literalPattern } from '../../core/text/glob';
import { inspects } from '../../core/workspace';
import { diskAt } from '../../os/disk';
import { requireRegular } from '../../os/open-file';
import { folderPath, prefixOf } from '../fs/common';
import { type AnyTool, defineTool } from '../services';
import { ignoredField, SKIPPED_FOLDERS, skipIgnoredParam } from './common';
import { ripgrep } from './ripgrep';
import { surveyIgnores } from './survey';

const MAX_RESULTS = 10_000;
const MAX_TEXT = 500;
const MAX_LISTED = 200;

const match = z.object({ path: z.string(), line: z.int(), text: z.string() });
type Match = z.output<typeof match>;

export const grepTool: AnyTool = defineTool({
  name: 'search.grep',
  description:
    'Find the lines that match a JavaScript regular expression, in a file or in all files below a folder. ' +
    'It skips node_modules and .git, and lists secret files as withheld.',
  params: z.object({
    pattern: z.string().min(1).max(4000),
    path: folderPath,
    glob: z.string().max(500).nullish().describe('Only files that match, such as *.ts or src/**/*.{js,jsx}.'),
    maxResults: z.int().min(1).nullish().describe(`200 by default, at most ${MAX_RESULTS}.`),
    ignoreCase: z.boolean().nullish(),
    skipIgnored: skipIgnoredParam,
  }),
  result: z.object({
    pattern: z.string(),
    count: z.int(),
    matches: z.array(match),
    truncated: z.boolean().describe('There are more matches, or the search took over a minute.'),
    withheld: z.array(z.string()).describe('Secret files, which are left out whether they match or not.'),
    binary: z.array(z.string()).describe('Files that match but are not text.'),
    unreadable: z.array(z.string()).describe('What could not be searched, and why.'),
    ignored: ignoredField,
  }),
  async plan({ pattern, path, glob, maxResults, ignoreCase, skipIgnored }, caller, services) {
    const { workspace, signal } = caller;
    const { launcher, secrets, secretFiles } = services;
    const translated = (await import('./pattern')).translate(pattern);
    const matchesGlob = glob ? globMatcher(glob) : undefined;
    const wanted = (inner: string): boolean =>
      matchesGlob?.(basename(inner), inner.slice(0, inner.lastIndexOf('/') + 1)) ?? true;
    const place = await workspace.locate(path);
    const limit = Math.min(maxResults ?? 200, MAX_RESULTS);

    return {
      summary: `Search ${place.shown} for ${pattern}`,
      effects: [inspects(place)],
      async run() {
        const stats = await diskAt(place.path).lstat(place.path);
        const isFolder = stats.isDirectory();
        if (!isFolder) requireRegular(stats, place.path);
        const found = { pattern, matches: [] as Match[], truncated: false, binary: [] as string[] };
        if (!isFolder && place.secret) return { ...found, count: 0, withheld: [place.shown], unreadable: [] };

        const folder = isFolder ? place.path : dirname(place.path);
        const prefix = prefixOf(workspace.placeOf(folder));
        const closed = workspace.dataFolderBelow(folder);
        const [ignores, skip = []] = skipIgnored && isFolder ? await surveyIgnores(folder, caller, services) : [];
        skip.push(...SKIPPED_FOLDERS.map((name) => `${name}/`));
        if (closed) skip.push(`/${literalPattern(closed)}/`);
        let last = { inner: '', shows: false };
        const shows = (inner: string): boolean => {
          if (inner === last.inner) return last.shows;
          last = { inner, shows: wanted(inner) && !isSecretFile(join(folder, inner)) && !ignores?.leavesOut(inner) };
          return last.shows;
        };

        const target = isFolder ? '' : basename(place.path);
        const search = { pattern: translated, ignoreCase: !!ignoreCase, folder, target, skip, signal };
        const [secret, { timedOut, errors }] = await Promise.all([
          isFolder ? secretFiles.below(workspace, folder) : [],
          ripgrep(launcher, search, {
            binary: (inner) => shows(inner) && found.binary.length < MAX_LISTED && found.binary.push(prefix + inner),
            line(inner, line, text) {
              if (!shows(inner)) return true;
              found.truncated = found.matches.length === limit;
              if (!found.truncated) found.matches.push({ path: prefix + inner, line, text });
              return !found.truncated;
            },
          }),
        ]);
        for (const one of found.matches) {
          if (one.text.length > MAX_TEXT) one.text = secrets.maskText(one.text).slice(0, MAX_TEXT);
        }
        found.matches.sort((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1));
        return {
          ...found,
          count: found.matches.length,
          truncated: found.truncated || timedOut,
          withheld: secret.slice(0, MAX_LISTED).map((file) => workspace.placeOf(file).shown),
          unreadable: errors.slice(0, MAX_LISTED).map((error) => prefix + error),
          ignored: ignores?.named.map((inner) => prefix + inner),
        };
      },
    };
  },
});
