export const REPORT_ROUTE = '/_koryluspilot/';
export const PLANS_ROUTE = `${REPORT_ROUTE}plans/`;

export function planRoute(key: string): string {
  return `${PLANS_ROUTE}${key}/`;
}

export function linkRoute(token: string): string {
  return `${REPORT_ROUTE}link/${token}`;
}
