import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { raw } from 'hono/html';
import type { Child } from 'hono/jsx';
import type { PlanSummary } from '../store/all-plans.js';
import { shippedPath } from '../support/shipped.js';
import type { Page } from './model.js';
import { Branches } from './sections/branches.js';
import { Checklist } from './sections/checklist.js';
import { Doubts } from './sections/doubts.js';
import { Night } from './sections/night.js';
import { Heading, LinkOverview, Navigation, Overview } from './sections/overview.js';
import { Plans } from './sections/plans.js';
import { Replies } from './sections/replies.js';
import { Stops } from './sections/stops.js';
import { Tasks } from './sections/tasks.js';

const STYLE = readFileSync(shippedPath('config/report/style.css'), 'utf8');
const [MORPH, LIVE, ANSWERS] = [
  createRequire(import.meta.url).resolve('idiomorph/dist/idiomorph.min.js'),
  shippedPath('config/report/live.js'),
  shippedPath('config/report/answers.js'),
].map((path) => readFileSync(path, 'utf8'));

export function policyOf(isServed: boolean): string {
  const hash = (text = ''): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const scripts = [MORPH, LIVE, ANSWERS].map(hash).join(' ');
  const served = `form-action 'self'; frame-ancestors 'none'; base-uri 'none'; script-src ${scripts}; connect-src 'self'`;
  return `default-src 'none'; img-src data:; style-src ${hash(STYLE)}; ${isServed ? served : "form-action 'none'; base-uri 'none'"}`;
}

export function renderPage(page: Page): string {
  const { report, isServed, cards, link } = page;
  const open = cards.filter(({ isAnswered }) => !isAnswered).length;
  const isWhole = !link?.stop;
  const body = (
    <div id="page" data-stamp={page.stamp} data-plan={page.key} data-run={report.started} data-stop={link?.stop}>
      <Heading report={report} />
      <main>
        <div id="live">{firstScreen(page)}</div>
        {isWhole && <Navigation page={page} />}
        <Stops page={page} />
        {isServed && <section id="unsent" hidden />}
        <Replies page={page} />
        {isWhole && (
          <>
            <Doubts page={page} />
            <Tasks page={page} />
            <Night report={report} />
            <Checklist page={page} />
            <Branches report={report} />
            {page.others.length > 0 && (
              <section id="plans">
                <h2>Other plans on this machine</h2>
                <Plans plans={page.others} />
              </section>
            )}
          </>
        )}
      </main>
    </div>
  );
  const title = `${isServed && open > 0 ? `(${open}) ` : ''}${report.title}: report ${report.version}`;
  return documentOf(title, isServed, isServed ? followed(body, [ANSWERS]) : body);
}

export function renderLivePart(page: Page): string {
  return String(firstScreen(page));
}

export function renderPlans(plans: readonly PlanSummary[], stamp: string): string {
  const body = (
    <div id="page" data-stamp={stamp}>
      <main>
        <h1>The plans on this machine</h1>
        <Plans plans={plans} />
      </main>
    </div>
  );
  return documentOf('The plans on this machine', true, followed(body, []));
}

/** Hands back what was typed, and shows what the run asks now. */
export function renderRefusal(reason: string, typed: readonly [string, string][], page: Page | null): string {
  const title = typed.length === 0 ? 'Nothing was changed' : 'These answers were not saved';
  return documentOf(
    title,
    true,
    <main>
      <h1>{title}</h1>
      <p>
        {reason} {page !== null && <a href="?">See how it stands now.</a>}
      </p>
      {typed.map(([name, value]) => (
        <section class="card">
          <h2>{name}</h2>
          <pre>{`\n${value}`}</pre>
        </section>
      ))}
      {page !== null && <Stops page={page} />}
    </main>,
  );
}

function firstScreen(page: Page): Child {
  return page.link?.stop ? <LinkOverview page={page} /> : <Overview page={page} />;
}

/** With the scripts that keep it current, and the two places in which those speak. */
function followed(body: Child, more: readonly (string | undefined)[]): Child {
  return (
    <>
      {body}
      <aside aria-label="Notices" id="notices">
        <p id="connection" role="alert" />
        <p id="saving" role="status" />
      </aside>
      <script>{raw(MORPH)}</script>
      {[LIVE, ...more].map((script) => (
        <script type="module">{raw(script)}</script>
      ))}
    </>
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
