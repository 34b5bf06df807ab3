/** How many cases a property gets. `RUNS=20 SEED=7 npx vitest run fuzz` looks further than the suite has time to. */
export const runs = (usual) => usual * Number(process.env.RUNS ?? 1);
