/** Joins two sockets until either fails or ends. */
export function splice(one, other) {
  one.on('error', () => other.destroy()).pipe(other);
  other.on('error', () => one.destroy()).pipe(one);
}
