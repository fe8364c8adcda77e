import { renderReport } from '../../report/render.js';
import type { Event } from '../../state/events.js';
import { reportPath } from '../../state/places.js';
import type { Context } from '../context.js';

export async function report(context: Context): Promise<Event[]> {
  const state = context.state();
  const version = (state.reports.at(-1)?.version ?? 0) + 1;
  const path = reportPath(context.config.documentsDir, state.name, version);
  const { html, json } = renderReport(state, version);
  await context.repository.writeOwnFile(path, html);
  await context.repository.writeOwnFile(path.replace(/html$/, 'json'), json);
  return [{ type: 'report_written', version, path }];
}
