import { PRESETS } from '../../../init/presets.js';
import type { Examination } from '../examination.js';
import type { Remedy } from './remedy.js';

/** Services without which the gate passes, and to whose port nothing connects: a test may skip itself if it cannot. */
export function serviceRemedies({ config, evidence }: Examination): Remedy[] {
  const commands = Object.values(config.gate.commands).flat();
  // What doctor does not run may need them.
  const seesAll = commands.length > 0 && !commands.some(({ final }) => final) && config.gate.runner === null;
  if (!seesAll || evidence.failed.length > 0) return [];
  const known = PRESETS.services;
  return config.sandbox.services.flatMap(({ name, image, port }, index): Remedy[] => {
    const vacatedPort = port ?? known.find((each) => image.search(each.image) >= 0)?.port;
    if (vacatedPort === undefined) return [];
    const helped = ({ evidence: after }: Examination): boolean => after.runs !== null && after.failed.length === 0;
    return [
      {
        reason: `The gate passes without the service ${name}, and nothing connects to its port.`,
        edits: [{ remove: ['sandbox', 'services', index] }],
        trial: { label: `without the service ${name}`, helped, vacancy: { name, port: vacatedPort } },
      },
    ];
  });
}
