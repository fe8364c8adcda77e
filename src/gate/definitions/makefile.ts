export const MAKEFILE = /(^|\/)(GNUmakefile|[Mm]akefile|[^/]+\.mk)$/;

/** These change every rule. */
export const GLOBAL_PARTS = [
  'target .IGNORE',
  'target .ONESHELL',
  'variable SHELL',
  'variable .SHELLFLAGS',
  'variable MAKEFLAGS',
  'variable .DEFAULT_GOAL',
  'includes',
];

/** A makefile's rules and variables, as `target NAME` and `variable NAME`, in their order and without comments. */
export function makefileParts(text: string): Map<string, string> {
  const parts = new Map<string, string>();
  const add = (name: string, line: string): void =>
    void parts.set(name, `${parts.get(name) ?? ''}\n${line.trim()}`.trim());
  let targets: string[] = [];
  for (const line of text.replace(/\\\r?\n/g, ' ').split(/\r?\n/)) {
    const bare = line.replace(/(^|\s)#.*/, '').replace(/\s+/g, ' ');
    const [, variable] = /^(?:export |override )?([\w.]+) ?[:?+!]{0,2}=/.exec(bare) ?? [];
    const [, names] = /^([^:=]+):(?!=)/.exec(bare) ?? [];
    if (bare.trim() === '') continue;
    if (line.startsWith('\t')) for (const target of targets) add(`target ${target}`, bare);
    else if (variable !== undefined) add(`variable ${variable}`, bare);
    else if (/^-?include /.test(bare)) add('includes', bare);
    else if (names !== undefined) {
      targets = names.trim().split(' ');
      for (const target of targets) add(`target ${target}`, bare);
    }
  }
  return parts;
}
