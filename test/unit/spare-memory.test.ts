import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { allocate, enlarge, release } from '../../main/os/spare-memory';

const MIB = 1024 * 1024;
// Fresh memory has the very size that was asked for.
const isReused = (size) => allocate(size - 1).length === size;

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.runAllTimers().useRealTimers());

test('released memory goes to one later call, and its old views are left empty', () => {
  const bytes = allocate(MIB).fill('a');
  const view = bytes.subarray(10, 20);
  release(view);
  release(bytes);
  expect([bytes.length, view.length, isReused(MIB), isReused(MIB)]).toEqual([0, 0, true, false]);
});

test('memory that it did not lend is left alone', () => {
  const buffers = [Buffer.alloc(MIB), allocate(100)];
  buffers.forEach(release);
  expect(buffers.map(({ length }) => length)).toEqual([MIB, 100]);
});

test('a short text is not given a far larger spare', () => {
  release(allocate(4 * MIB));
  expect(allocate(70_000)).toHaveLength(70_000);
});

test('a spare goes after two seconds, even while others are in use', () => {
  release(allocate(8 * MIB));
  for (let second = 0; second < 2; second++) {
    release(allocate(MIB));
    vi.advanceTimersByTime(1000);
  }
  expect([isReused(8 * MIB), isReused(MIB)]).toEqual([false, true]);
});

test('only the latest few are kept, and no huge one', () => {
  [...Array(6).fill(MIB), 17 * MIB].map(allocate).forEach(release);
  expect(Array(6).fill(MIB).filter(isReused)).toHaveLength(4);
  expect(isReused(17 * MIB)).toBe(false);
});

test('an enlarged buffer starts with what it held', () => {
  expect(enlarge(allocate(MIB).fill('a'), 2 * MIB).toString('latin1', 0, MIB)).toBe('a'.repeat(MIB));
});
