import { exits, type Project, planOf, project, type Scene } from '../test/support/project.js';
import { GATE } from './floor.js';
import { timed } from './table.js';

export const tasks = (count: number, field = '') =>
  planOf(...Array.from({ length: count }, (_, index) => `**1-${index + 1}**: Write a note${field}`));

export const shopOf = (scene: Scene, gate = GATE) =>
  project({ config: { gate: { commands: [gate], test_evidence: false } }, ...scene });

export const night = (shop: Project, ...flags: string[]) => timed(() => exits(0, shop.run(...flags)));
