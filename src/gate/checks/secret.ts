import { groupBy } from '../../support/group.js';
import type { Leak } from '../secrets.js';
import type { CheckContext, Observation } from './check.js';

/** A credential in the change. */
export function secret(context: CheckContext): Observation[] {
  const leaks = context.leaks.map((leak) => ({ ...leak, isSample: isSample(leak, context) }));
  return [...groupBy(leaks, ({ file, rule, isSample }) => `${file.path}\n${rule}\n${isSample}`).values()].map(
    (alike) => {
      const [{ file, line, rule, isSample }] = alike;
      const what = rule === 'pilot' ? "The key or token of one of pilot's roles" : `A secret (${rule})`;
      return {
        path: file.path,
        line,
        message: isSample
          ? `${what} is added, which looks like a sample.`
          : `${what} is added. Read it from the environment instead.`,
        content: [rule, alike.map(({ value }) => value)],
        fixedWeight: isSample ? 'report' : undefined,
      };
    },
  );
}

const HOME_MADE_RULES = ['basicauth', 'database-connection-string', 'privatekey'];
const SAMPLE_PLACE =
  /(^|\/)(docs?|examples?|samples?|\.github|\.devcontainer)\/|\.(mdx?|rst|txt|example|sample)$|compose[^/]*\.ya?ml$/i;
const LOCAL_HOST = /@([\w-]+|127\.0\.0\.1|[\w.-]*\b(example\.\w+|test|local|localhost|invalid))([:/?"'`\s]|$)/;
const PLACEHOLDER = /example|dummy|fake|placeholder|your[-_]|x{6}|0{8}|123456|abcdef|\$\{|\{\{|#\{|%s/i;

/** Tests and manuals are full of passwords for databases that do not exist. A vendor's token is real wherever it lies. */
function isSample({ rule, value, file }: Leak, { kinds }: CheckContext): boolean {
  if (rule === 'pilot') return false;
  if (!HOME_MADE_RULES.includes(rule)) return PLACEHOLDER.test(value);
  const isSamplePlace = kinds.isTest(file.path) || kinds.isGenerated(file) || SAMPLE_PLACE.test(file.path);
  return isSamplePlace || (rule !== 'privatekey' && (LOCAL_HOST.test(value) || PLACEHOLDER.test(value)));
}
