// Loaded into a host. While a computer sleeps its timers stand still and its clock goes on, as here on each SIGUSR2.
const NIGHT_MS = 8 * 3_600_000;
const now = Date.now;
let slept = 0;
Date.now = () => now() + slept;
process.on('SIGUSR2', () => (slept += NIGHT_MS));
