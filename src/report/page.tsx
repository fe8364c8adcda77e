import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { raw } from 'hono/html';
import type { Child } from 'hono/jsx';
import { shippedPath } from '../support/shipped.js';
import type { Page } from './model.js';
import { Branches } from './sections/branches.js';
import { Checklist } from './sections/checklist.js';
import { Doubts } from './sections/doubts.js';
import { Night } from './sections/night.js';
import { Heading, Navigation, Overview } from './sections/overview.js';
import { Stops } from './sections/stops.js';
import { Tasks } from './sections/tasks.js';

const STYLE = readFileSync(shippedPath('config/report/style.css'), 'utf8');
const SCRIPT = readFileSync(shippedPath('config/report/script.js'), 'utf8');

export function policyOf(isServed: boolean): string {
  const hash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const served = `form-action 'self'; frame-ancestors 'none'; base-uri 'none'; script-src ${hash(SCRIPT)}; connect-src 'self'`;
  return `default-src 'none'; img-src data:; style-src ${hash(STYLE)}; ${isServed ? served : "form-action 'none'; base-uri 'none'"}`;
}

export function renderPage(page: Page): string {
  const { report, isServed } = page;
  return documentOf(
    `${report.title}: report ${report.version}`,
    isServed,
    <>
      <Heading report={report} />
      <main>
        <div id="live">
          <Overview page={page} />
        </div>
        <Navigation report={report} />
        <form method="post" id="answers" data-run={`${report.name} ${report.started}`} autocomplete="off">
          <input type="hidden" name="version" value={report.version} />
          <Stops page={page} />
          <Doubts report={report} />
          <Tasks page={page} />
          <Night report={report} />
          <Checklist page={page} />
        </form>
        <Branches report={report} />
        {isServed && <p id="saving" role="status" />}
      </main>
      {isServed && <script type="module">{raw(SCRIPT)}</script>}
    </>,
  );
}

export function renderLivePart(page: Page): string {
  return String(<Overview page={page} />);
}

/** Hands back what was typed into a report that has been replaced. */
export function renderStale(form: URLSearchParams): string {
  const typed = [...form].filter(([name, value]) => value !== '' && name !== 'version' && name !== 'partial');
  return documentOf(
    'These answers were not saved',
    true,
    <main>
      <h1>These answers were not saved</h1>
      <p>
        That version of the report is closed. Copy what you still need into <a href="./">the current one</a>.
      </p>
      {typed.map(([name, value]) => (
        <section class="card">
          <h2>{name}</h2>
          <pre>{value}</pre>
        </section>
      ))}
    </main>,
  );
}

function documentOf(title: string, isServed: boolean, body: Child): string {
  const html = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        {!isServed && <meta http-equiv="Content-Security-Policy" content={policyOf(false)} />}
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title}</title>
        <style>{raw(STYLE)}</style>
      </head>
      <body>{body}</body>
    </html>
  );
  return `<!doctype html>\n${html}\n`;
}
