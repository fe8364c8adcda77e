import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { setCookie } from 'hono/cookie';
import PQueue from 'p-queue';
import { currentVersion, isVerified } from '../core/state/versions.js';
import { refusalOf, TOKEN_COOKIE } from './guard.js';
import { isLive } from './model.js';
import { policyOf, renderLivePart, renderPage, renderStale } from './page.js';
import type { Reporter } from './reporter.js';
import { hasBadStatus, saveForm, unknownItem } from './save.js';
import type { RunView } from './view.js';

export const REPORT_ROUTE = '/_koryluspilot/';

export interface ServerDeps {
  reporter: Reporter;
  /** Null on the loopback. */
  token: string | null;
  hosts: readonly string[];
  /** The run as it stands now. */
  look(): Promise<RunView | null>;
  onError(error: unknown): void;
}

type Env = { Variables: { view: RunView } };

const MAX_FORM_BYTES = 2 ** 20;

export function reportApp({ reporter, token, hosts, look, onError }: ServerDeps): Hono<Env> {
  const headers = {
    'Content-Security-Policy': policyOf(true),
    'X-Frame-Options': 'DENY',
    'X-Content-Type-Options': 'nosniff',
    'Referrer-Policy': 'strict-origin-when-cross-origin',
    'Cache-Control': 'no-store',
  };
  // Each save reads the file that the one before it wrote.
  const saves = new PQueue({ concurrency: 1 });
  const tooLarge = (context: Context): Response =>
    context.text('The form is over 1 MiB. Go back, and shorten it.', 413);

  return new Hono<Env>()
    .use(async (context, next) => {
      await next();
      for (const [name, value] of Object.entries(headers)) context.header(name, value);
    })
    .use(async (context, next) => {
      const refusal = await refusalOf(context, hosts, token);
      if (refusal !== null) return context.text(refusal, 403);
      const view = await look();
      if (view === null) return context.text('This plan has no run any more.', 404);
      if (token !== null)
        setCookie(context, TOKEN_COOKIE, token, { path: REPORT_ROUTE, httpOnly: true, sameSite: 'Lax' });
      context.set('view', view);
      return next();
    })
    .get(REPORT_ROUTE, async (context) => {
      const page = await reporter.page(context.var.view, true);
      return context.html(context.req.query('part') === 'live' ? renderLivePart(page) : renderPage(page));
    })
    .post(REPORT_ROUTE, bodyLimit({ maxSize: MAX_FORM_BYTES, onError: tooLarge }), async (context) => {
      const { view } = context.var;
      const fields = [...new URLSearchParams(await context.req.text())];
      const form = new URLSearchParams(
        fields.map(([name, value]): [string, string] => [name, value.replace(/\r\n?/g, '\n')]),
      );
      if (!/^\d+$/.test(form.get('version') ?? '') || hasBadStatus(form)) {
        return context.text('Send a URL-encoded form with a version, and statuses that are ok, ng or empty.', 400);
      }
      if (Number(form.get('version')) !== currentVersion(view.state) || isVerified(view.state)) {
        return context.html(renderStale(form), 409);
      }
      const unknown = form.has('partial') ? unknownItem(view, form) : undefined;
      if (unknown !== undefined) return context.text(`This report has no item ${unknown}. Reload it.`, 400);
      await saves.add(async () => {
        await saveForm(reporter.repository, view, form);
        if (!isLive(view.phase) && view.phase !== 'interrupted') await reporter.write(view);
      });
      return form.has('partial') ? context.body(null, 204) : context.redirect(REPORT_ROUTE, 303);
    })
    .all(REPORT_ROUTE, (context) => context.text('Use GET, HEAD or POST.', 405, { Allow: 'GET, HEAD, POST' }))
    .notFound((context) => context.text(`The report is at ${REPORT_ROUTE}`, 404))
    .onError((error, context) => {
      onError(error);
      return context.text('pilot could not do that. The terminal of `pilot report` says why.', 500);
    });
}
