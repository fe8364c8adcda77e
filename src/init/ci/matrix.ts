import { asList, asTable, type Table } from '../../config/unchecked.js';

/** Values that stand for another system, a cross build or a toolchain that is not released. */
const UNUSUAL =
  /windows|mac-?os|darwin|nightly|beta|canary|head|pypy|jruby|truffle|graal|msrv|minimal|lowest|-dev|\dt"|arm|aarch|i686|musl|wasm|cross":true|experimental":true/i;

/** The entry of a GitHub matrix that is most like a sandbox. Null when only a real run knows the matrix. */
export function usualEntry(given: unknown): Table | null {
  if (typeof given === 'string') return null;
  const { include, exclude: _, ...axes } = asTable(given);
  if (Object.values(axes).some((values) => !Array.isArray(values))) return null;
  const entry = Object.fromEntries(Object.entries(axes).map(([key, values]) => [key, usualValue(asList(values))]));
  const extras = asList(include).map(asTable);
  if (Object.keys(entry).length === 0) return asTable(usualValue(extras));
  const fits = (extra: Table): boolean =>
    Object.keys(entry).every((key) => !(key in extra) || extra[key] === entry[key]);
  return Object.assign({}, ...extras.filter(fits), entry);
}

/** Every value that a matrix gives this key. */
export function valuesOf(key: string, given: unknown): unknown[] {
  const matrix = asTable(given);
  return [...asList(matrix[key]), ...asList(matrix.include).flatMap((extra) => asTable(extra)[key] ?? [])];
}

/** Versions are mostly listed oldest first, and other values with the plainest first. */
function usualValue(values: unknown[]): unknown {
  const usual = values.filter((value) => !UNUSUAL.test(JSON.stringify(value)));
  const areVersions = usual.every((value) => /^(\w+:)?\d/.test(String(value)));
  return usual.at(areVersions ? -1 : 0) ?? values[0];
}
