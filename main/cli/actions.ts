type Actions<Module> = (name: keyof Module) => (...args: unknown[]) => Promise<void>;

/** A file's exports as actions, each of which takes commander's arguments. The file is read when one is run. */
export function actionsOf<Module>(load: () => Promise<Module>): Actions<Module> {
  return (name) =>
    async (...args) =>
      ((await load())[name] as (...args: unknown[]) => Promise<void>)(...args);
}
