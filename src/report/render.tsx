import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { raw } from 'hono/html';
import type { RunState } from '../state/state.js';
import { shippedPath } from '../support/shipped.js';
import { reportOf } from './model.js';
import { Branches } from './sections/branches.js';
import { Checklist } from './sections/checklist.js';
import { Doubts } from './sections/doubts.js';
import { Overview } from './sections/overview.js';
import { Tasks } from './sections/tasks.js';

/** One self-contained page, and its facts as JSON. */
export function renderReport(state: RunState, version: number): { html: string; json: string } {
  const report = reportOf(state, version);
  const style = readFileSync(shippedPath('config/report.css'), 'utf8');
  const policy = `default-src 'none'; style-src 'sha256-${createHash('sha256').update(style).digest('base64')}'; base-uri 'none'`;
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={policy} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${report.title}: report ${version}`}</title>
        <style>{raw(style)}</style>
      </head>
      <body>
        <Overview report={report} />
        <main>
          <Doubts doubts={report.doubts} />
          <Tasks tasks={report.tasks} />
          <Checklist items={report.items} />
          <Branches report={report} />
        </main>
      </body>
    </html>
  );
  return { html: `<!doctype html>\n${page}\n`, json: `${JSON.stringify(report, null, 2)}\n` };
}
