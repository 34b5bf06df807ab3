// Bundled in place of is-in-ci. ink stops drawing wherever CI is set, though we have already found a real terminal.
export default false;
