import { currentTenant, session, setUser } from './session.js';

/** Builds a path in which every interpolated name is one segment. */
export const path = (parts, ...names) => String.raw({ raw: parts }, ...names.map(encodeURIComponent));

/** Leaves out empty parameters, and repeats one whose value is an array. */
export function query(parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  const text = new URLSearchParams(pairs.filter(([, value]) => value != null && value !== '')).toString();
  return text && `?${text}`;
}

/** Keeps the digits of a 64-bit integer, which a JavaScript number would round. */
export const parse = (text) =>
  JSON.parse(text, (key, value, context) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) && context ? JSON.rawJSON(context.source) : value,
  );

function readReply(text, type) {
  if (type.includes('ndjson')) return text.split('\n').filter(Boolean).map(parse);
  return text && type.includes('json') ? parse(text) : null;
}

export async function request(method, url, { body, headers } = {}) {
  const response = await fetch(url, {
    method,
    body: body === undefined || body instanceof Blob ? body : JSON.stringify(body),
    headers: { 'Content-Type': 'application/json', 'X-CSRF-Token': session.user?.csrfToken ?? '', ...headers },
  }).catch(() => {
    throw new Error('Sluice is not answering.');
  });
  const text = await response.text();
  const reply = readReply(text, response.headers.get('Content-Type') ?? '');
  if (response.status === 401 && session.user) setUser(null);
  if (!response.ok) throw Object.assign(new Error(reply?.detail ?? `The reply was ${response.status}.`), { errors: reply?.errors });
  return reply;
}

const WORKBOOK = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet';

function fileHeaders({ name }) {
  if (/\.xlsx$/i.test(name)) return { 'Content-Type': WORKBOOK };
  if (/\.ya?ml$/i.test(name)) return { 'Content-Type': 'application/yaml' };
  const plain = name.replace(/\.gz$/i, '');
  const type = /\.(ndjson|jsonl)$/i.test(plain) ? 'application/x-ndjson' : /\.json$/i.test(plain) ? 'application/json' : 'text/csv';
  return { 'Content-Type': type, ...(plain !== name && { 'Content-Encoding': 'gzip' }) };
}

/** The REST API, for one tenant or, with an empty name, for all that the key may see. */
export function api(tenant = currentTenant()) {
  const call = (method, route, body, parameters) =>
    request(method, `/api/v1${route}${query(parameters)}`, {
      body,
      headers: { ...(tenant && { 'Sluice-Tenant': tenant }), ...(body instanceof File && fileHeaders(body)) },
    });
  const get = (route, parameters) => call('GET', route, undefined, parameters);
  return {
    get,
    items: async (route, parameters) => (await get(route, { limit: 1000, ...parameters })).items,
    put: (route, body, parameters) => call('PUT', route, body, parameters),
    post: (route, body, parameters) => call('POST', route, body, parameters),
    patch: (route, body, parameters) => call('PATCH', route, body, parameters),
    delete: (route, parameters) => call('DELETE', route, undefined, parameters),
    link: (route, parameters) => `/api/v1${route}${query({ ...parameters, 'sluice-tenant': tenant })}`,
  };
}
