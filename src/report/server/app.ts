import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import PQueue from 'p-queue';
import { currentVersion } from '../../core/state/versions.js';
import type { PlanSummary } from '../../store/all-plans.js';
import { digest } from '../../support/digest.js';
import { policyOf, renderPlans } from '../page.js';
import { grantIn, runNameOf } from './grants.js';
import { type AccessRules, maySeeOtherPlans, refusalOfSender, refusalOfVisitor } from './guard.js';
import { fieldsOf, receive, refuse } from './receive.js';
import { linkRoute, PLANS_ROUTE, planRoute, REPORT_ROUTE } from './routes.js';
import { type ServedPlan, show, type Visit } from './visit.js';

export interface ServerDeps extends AccessRules {
  /** The key of the plan that is served at the top. */
  home(): string;
  plan(key: string): Promise<ServedPlan | null>;
  plans(): Promise<PlanSummary[]>;
  onError(error: unknown): void;
}

/** The visit, or the status and the reason of a refusal. */
type Admission = Visit | [403 | 404 | 410, string];

const MAX_FORM_BYTES = 2 ** 20;
const NOT_FOR_PROXIES = 'Other plans are shown only on the loopback, or with a token. See report.url.';

/** One server has the pages of every plan on this machine, so that any pilot can follow another at the same address. */
export function reportApp(deps: ServerDeps): Hono {
  const headers = {
    'Content-Security-Policy': policyOf(true),
    'X-Frame-Options': 'DENY',
    'X-Content-Type-Options': 'nosniff',
    'X-Robots-Tag': 'noindex',
    'Referrer-Policy': 'strict-origin-when-cross-origin',
    'Cache-Control': 'no-store',
  };
  // Each save reads the file that the one before it wrote.
  const saves = new PQueue({ concurrency: 1 });
  const tooLarge = (context: Context): Response =>
    context.text('The form is over 1 MiB. Go back, and shorten it.', 413);

  const serve =
    (admit: (context: Context) => Promise<Admission>) =>
    async (context: Context): Promise<Response> => {
      const { method } = context.req;
      if (!['GET', 'HEAD', 'POST'].includes(method))
        return context.text('Use GET, HEAD or POST.', 405, { Allow: 'GET, HEAD, POST' });
      if (method !== 'POST') {
        const visit = await admit(context);
        return Array.isArray(visit) ? context.text(visit[1], visit[0]) : show(context, visit);
      }
      const fields = await fieldsOf(context);
      return saves.add(async () => {
        const visit = await admit(context);
        return Array.isArray(visit) ? refuse(context, fields, visit, null) : receive(context, fields, visit);
      });
    };

  return new Hono()
    .use(async (context, next) => {
      await next();
      for (const [name, value] of Object.entries(headers)) context.header(name, value);
    })
    .use(async (context, next) => {
      const refusal = refusalOfSender(context, deps);
      return refusal === null ? next() : context.text(refusal, 403);
    })
    .use(bodyLimit({ maxSize: MAX_FORM_BYTES, onError: tooLarge }))
    .all(
      linkRoute(':token'),
      serve((context) => admitLink(context.req.param('token') ?? '', deps)),
    )
    .all(
      REPORT_ROUTE,
      serve((context) => admitVisitor(context, deps.home(), deps)),
    )
    .all(
      planRoute(':key'),
      serve((context) => admitVisitor(context, context.req.param('key') ?? '', deps)),
    )
    .get(PLANS_ROUTE, async (context) => {
      const refusal = refusalOfVisitor(context, deps) ?? (maySeeOtherPlans(context, deps) ? null : NOT_FOR_PROXIES);
      if (refusal !== null) return context.text(refusal, 403);
      const plans = await deps.plans();
      return context.html(renderPlans(plans, digest(plans)));
    })
    .get('/', (context) => context.redirect(REPORT_ROUTE))
    .notFound((context) => context.text(`The report is at ${REPORT_ROUTE}`, 404))
    .onError((error, context) => {
      deps.onError(error);
      return context.text('pilot could not do that. The terminal or the log of its server says why.', 500);
    });
}

async function admitVisitor(context: Context, key: string, deps: ServerDeps): Promise<Admission> {
  const seesAll = maySeeOtherPlans(context, deps);
  const refusal = refusalOfVisitor(context, deps) ?? (seesAll || key === deps.home() ? null : NOT_FOR_PROXIES);
  if (refusal !== null) return [403, refusal];
  const plan = await deps.plan(key);
  const view = await plan?.look();
  if (!plan || !view) return [404, 'This plan has no run.'];
  await plan.restoreAnswers(view);
  return { plan, view, link: null, others: seesAll ? (await deps.plans()).filter((each) => each.key !== key) : [] };
}

/** A link is its own password, and sets no cookie. */
async function admitLink(token: string, deps: ServerDeps): Promise<Admission> {
  const grant = grantIn(token, deps.dataDir);
  if (grant === null || grant.scope === 'all')
    return [403, 'This is not a link that pilot has sent. Open the whole of it.'];
  if (grant.expires <= Date.now())
    return [403, 'This link has expired. Open the page with `pilot report`, or use `pilot answer`.'];
  const plan = await deps.plan(grant.plan);
  const view = await plan?.look();
  if (!plan || !view || runNameOf(view.state) !== grant.run) return [410, 'The run that this link is for is gone.'];
  if (grant.scope === 'report' && grant.about !== String(currentVersion(view.state)))
    return [410, 'The report that this link is for has been replaced by new work.'];
  return { plan, view, link: { stop: grant.scope === 'stop' ? grant.about : null }, others: [] };
}
