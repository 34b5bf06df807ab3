import { LiveTree } from './live-tree';
import type { SensorMaker } from './sensor';

/** The one live tree of each workspace folder, shared by all who need it. */
export class Trees {
  private readonly trees = new Map<string, LiveTree>();
  private readonly forgetters: ((root: string) => void)[] = [];
  private closed = false;

  constructor(
    private readonly dataFolder: string,
    private readonly makeSensor?: SensorMaker,
  ) {}

  of(root: string): LiveTree {
    let tree = this.trees.get(root);
    if (tree) return tree;
    this.trees.set(root, (tree = new LiveTree(root, this.dataFolder, this.makeSensor)));
    if (this.closed) void tree.close();
    return tree;
  }

  /** The tree as of now, unless keeping it current costs as much as reading the disk. */
  async current(root: string): Promise<LiveTree | undefined> {
    const tree = this.of(root);
    if (tree.polls || process.platform !== 'linux') return undefined;
    await tree.sync();
    return tree;
  }

  /** For whoever holds on to a tree. */
  onForget(listener: (root: string) => void): void {
    this.forgetters.push(listener);
  }

  /** Lets go of a folder in which nobody works any more. */
  async forget(root: string): Promise<void> {
    const tree = this.trees.get(root);
    this.trees.delete(root);
    for (const forget of this.forgetters) forget(root);
    await tree?.close();
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.trees.values()].map((tree) => tree.close()));
  }
}
