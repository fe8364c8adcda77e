import { z } from 'zod';

type CamelCase<Key> = Key extends `${infer Head}_${infer Rest}` ? `${Head}${Capitalize<CamelCase<Rest>>}` : Key;
type OrNull<Value> = undefined extends Value ? NonNullable<Value> | null : Value;
type Settings<Shape> = { -readonly [Key in keyof Shape as CamelCase<Key>]: OrNull<z.output<Shape[Key]>> };

/** A table of the config, which takes no other keys. `base_url` is read as `baseUrl`, and a key left out as null. */
export function table<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<Settings<Shape>, z.input<z.ZodObject<Shape>>> {
  return z.strictObject(shape).transform((written: Record<string, unknown>) => {
    const entries = Object.keys(shape).map((key) => [camelCase(key), written[key] ?? null]);
    return Object.fromEntries(entries) as Settings<Shape>;
  });
}

function camelCase(key: string): string {
  return key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}
