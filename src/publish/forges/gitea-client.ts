import { join } from 'node:path';
import { execa } from 'execa';
import { type Api, giteaApi } from 'gitea-js';
import type { Dispatcher } from 'undici';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import { orElse } from '../../support/debug.js';
import type { Environment } from '../../support/environment.js';
import { messageOf, PilotError } from '../../support/errors.js';
import { readText } from '../../support/files.js';
import type { ForgeDeps } from './forge.js';
import { type Answer, withRetries } from './http.js';

const TIME_LIMIT = 120_000;
const SIGN_IN = 'Set GITEA_TOKEN to a token for repositories, issues and your user, or run `tea login add`.';

const teaSchema = z.object({ logins: z.array(z.object({ url: z.string(), token: z.string().default('') })) });

export interface GiteaClient {
  api: Api<unknown>;
  /** Gives the answer to one of `api`'s calls as it came. */
  answerTo(call: Promise<Response>): Promise<Answer>;
}

export function giteaClient(site: string, { env, tell, dispatcherFor }: ForgeDeps): GiteaClient {
  const answers = new WeakMap<Response, Answer>();
  let ready: Promise<[string, Dispatcher]> | undefined;
  const send = async (url: URL, { method = 'GET', body }: RequestInit): Promise<Answer> => {
    ready ??= Promise.all([authorizationFor(site, env), dispatcherFor(url)]);
    const [authorization, dispatcher] = await ready;
    const headers = { authorization, 'content-type': 'application/json' };
    try {
      const path = url.pathname + url.search;
      const answer = await dispatcher.request({
        origin: url.origin,
        path,
        method,
        headers,
        body: body as string,
        signal: AbortSignal.timeout(TIME_LIMIT),
      });
      return {
        status: answer.statusCode,
        headers: answer.headers as Answer['headers'],
        text: await answer.body.text(),
      };
    } catch (cause) {
      throw new PilotError(`${site} could not be reached: ${messageOf(cause)}`, 'Check the network, and publish.url.', {
        cause,
      });
    }
  };
  const customFetch: typeof fetch = async (url, init = {}) => {
    const response = new Response('null');
    answers.set(
      response,
      await withRetries(() => send(new URL(String(url)), init), init.method === 'GET', {
        name: 'Gitea',
        signIn: SIGN_IN,
        tell,
      }),
    );
    return response;
  };
  return { api: giteaApi(site, { customFetch }), answerTo: async (call) => answers.get(await call) as Answer };
}

/** A token in the environment, tea's sign-in for this site, or what git pushes there with. */
async function authorizationFor(site: string, env: Environment): Promise<string> {
  const token = env.GITEA_TOKEN?.trim() || env.FORGEJO_TOKEN?.trim() || (await teaToken(site, env));
  if (token) return `token ${token}`;
  const quiet = { ...env, GIT_TERMINAL_PROMPT: '0', GIT_ASKPASS: '', SSH_ASKPASS: '' };
  const { stdout } = await execa('git', ['credential', 'fill'], {
    input: `url=${site}\n\n`,
    env: quiet,
    extendEnv: false,
    reject: false,
  });
  const [user, password] = ['username', 'password'].map((key) => new RegExp(`^${key}=(.+)`, 'm').exec(stdout)?.[1]);
  if (password === undefined) throw new PilotError(`You are not signed in to ${site}.`, SIGN_IN);
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

async function teaToken(site: string, { XDG_CONFIG_HOME, HOME = '' }: Environment): Promise<string | undefined> {
  for (const folder of [XDG_CONFIG_HOME || join(HOME, '.config'), join(HOME, 'Library/Application Support')]) {
    const config = await readText(join(folder, 'tea/config.yml'))
      .then((text) => parseYaml(text ?? ''))
      .catch(orElse(null));
    const login = teaSchema.safeParse(config).data?.logins.find(({ url }) => url.replace(/\/$/, '') === site);
    if (login !== undefined) return login.token;
  }
  return undefined;
}
