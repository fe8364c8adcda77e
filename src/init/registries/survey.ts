import type { Uplink } from '../../sandbox/broker/uplink.js';
import { type Files, upwardsFrom } from '../files.js';
import type { Asker } from './ask.js';
import { downloadsOf, redirectsOf } from './follow.js';
import type { Question, RegistryPreset } from './presets.js';

/** What a sandbox needs to install one family's packages from where the person gets them. */
export interface RegistryAccess {
  hosts: string[];
  /** Hosts that its managers name, and may never call. */
  spare: string[];
  env: Record<string, string>;
  /** Commands to go before the project's setup. */
  setup: string[];
  /** Hosts whose address came with a login, which was left out. */
  withLogin: string[];
}

interface RegistrySources {
  files: Files;
  /** The folders of the projects that use it. */
  dirs: readonly string[];
  ask: Asker;
  uplink: Uplink;
  /** Whether `spare` is wanted, which takes more questions. */
  withSpare: boolean;
}

/** Asks the managers where they get packages, and reads where the project's files send them. */
export async function surveyRegistry({ ask, read }: RegistryPreset, sources: RegistrySources): Promise<RegistryAccess> {
  const isWanted = ({ spare }: { spare: boolean }): boolean => sources.withSpare || !spare;
  const parts = await Promise.all([
    ...ask.filter(isWanted).map((question) => answer(question, sources)),
    ...read.filter(isWanted).map((source) => written(source, sources)),
  ]);
  return mergeAccess(parts);
}

export function mergeAccess(parts: readonly RegistryAccess[]): RegistryAccess {
  const all = (key: Exclude<keyof RegistryAccess, 'env'>): string[] => [...new Set(parts.flatMap((part) => part[key]))];
  const env = Object.assign({}, ...parts.map((part) => part.env));
  return { hosts: all('hosts'), spare: all('spare'), env, setup: all('setup'), withLogin: all('withLogin') };
}

async function answer(question: Question, sources: RegistrySources): Promise<RegistryAccess> {
  const { run, pattern, variable, unless, mirror, follow } = question;
  const output = await sources.ask(run);
  // A manager's help wraps long addresses.
  const answers = [...output.matchAll(pattern)].map(([, text = '']) => fill(question.address, text.replace(/\s/g, '')));
  const named = urlsIn([...new Set(answers)].join(' '));
  const probes = named.flatMap((url) => follow.map((probe) => downloadsOf(url, probe, sources.uplink)));
  const access = accessTo([...named, ...(await Promise.all(probes)).flat()], question.spare);
  const address = answers.find((text) => urlsIn(text).length > 0)?.replace(/\/\/[^/,|]*@/g, '//');
  if (address === undefined) return access;
  const isOverridden = unless && foldersOf(sources).some((dir) => sources.files.values(dir, unless).length > 0);
  // The address goes between quotes, in a shell and in XML.
  const isMirror = mirror && output.search(mirror.when) >= 0 && /^[\w:/.~%+=-]+$/.test(address);
  return {
    ...access,
    env: variable === undefined || isOverridden ? {} : { [variable]: address },
    setup: isMirror ? [fill(mirror.setup, address)] : [],
  };
}

async function written(source: RegistryPreset['read'][number], sources: RegistrySources): Promise<RegistryAccess> {
  const values = foldersOf(sources).flatMap((dir) => sources.files.values(dir, source));
  // Java's properties and PHP's JSON put backslashes in an address.
  const named = values.flatMap((value) => urlsIn(fill(source.address, value.replaceAll('\\', ''))));
  if (source.login) return { ...accessTo([], false), withLogin: named.map(({ host }) => host) };
  const further = source.follow && named[0] !== undefined ? await redirectsOf(named[0], sources.uplink) : [];
  return accessTo([...named, ...further], source.spare);
}

function accessTo(urls: readonly URL[], isSpare: boolean): RegistryAccess {
  const usable = urls.filter(({ hostname }) => /^[\w-]+(\.[\w-]+)*$/.test(hostname));
  const hosts = usable.map(({ host }) => host);
  const withLogin = usable.filter(({ username }) => username !== '').map(({ host }) => host);
  return { hosts: isSpare ? [] : hosts, spare: isSpare ? hosts : [], env: {}, setup: [], withLogin };
}

function foldersOf({ dirs }: RegistrySources): string[] {
  return [...new Set(dirs.flatMap(upwardsFrom))];
}

function fill(template: string, value: string): string {
  return template.replace('{}', () => value);
}

function urlsIn(text: string): URL[] {
  return (text.match(/https?:\/\/[^\s"',|]+/g) ?? []).filter((url) => URL.canParse(url)).map((url) => new URL(url));
}
